package table

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes a user's text safe to show on one line of a terminal. Line ends and tabs become spaces;
// other control codes, and the marks that reverse the direction of text, are spelled out as in \x1b.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		switch {
		case !isControl(r):
			safe.WriteRune(r)
		case unicode.IsSpace(r):
			safe.WriteByte(' ')
		default:
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return safe.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// quote makes a user's text fit to stand in a message.
func quote(text string) string { return `"` + Printable(shorten(text)) + `"` }

func shorten(text string) string {
	const longest = 60
	if utf8.RuneCountInString(text) <= longest {
		return text
	}
	return fmt.Sprintf("%.*s…", longest, text)
}

// list quotes the first few texts.
func list(texts []string) string {
	const most = 8
	var quoted []string
	for _, text := range texts[:min(len(texts), most)] {
		quoted = append(quoted, quote(text))
	}
	if len(texts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(texts)-most)
	}
	return strings.Join(quoted, ", ")
}

// counted returns "1 row" or "2 rows".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// compareNaturally orders texts as people do, whatever their case and with "week 2" before "week 10".
func compareNaturally(a, b string) int {
	for x, y := strings.ToLower(a), strings.ToLower(b); x != "" && y != ""; {
		headX, headY := naturalHead(x), naturalHead(y)
		x, y = x[len(headX):], y[len(headY):]
		if isDigit(headX[0]) && isDigit(headY[0]) {
			headX, headY = strings.TrimLeft(headX, "0"), strings.TrimLeft(headY, "0")
			if len(headX) != len(headY) {
				return cmp.Compare(len(headX), len(headY))
			}
		}
		if order := cmp.Or(strings.Compare(headX, headY), cmp.Compare(min(len(x), 1), min(len(y), 1))); order != 0 {
			return order
		}
	}
	return strings.Compare(a, b)
}

// naturalHead returns the digits that text starts with, or else its first byte.
func naturalHead(text string) string {
	return text[:max(1, len(text)-len(strings.TrimLeft(text, "0123456789")))]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
