package cells

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Parse returns the cell for a number whose text need not be kept. That is a decimal of up to MaxDigits, if it is
// written just as the cell would spell it (not 007, +1, .5 or -0). Or it is a measurement with a longer fraction or
// a signed exponent, since no ID or label looks like that. A mark of 0 allows no fraction.
func Parse(text string, mark byte) (cell Cell, ok bool) {
	cell, length := parsePrefix(text, mark)
	return cell, length > 0 && length == len(text)
}

// ParseRun is [Parse] for the cells at the start of a line, each with its own mark, and writes them to every
// stride-th place of dst. It stops at the end of the line or of the marks, or at a cell of another kind.
// It returns how many cells it read, and where the last of them ends.
func ParseRun(text string, separator byte, marks []byte, dst []Cell, stride int) (count, end int) {
	at := 0
	for ; count < len(marks); count++ {
		if at+8 <= len(text) { // a short whole number is read without a call, and with no branch on its length
			chars := eightBytes(text[at:])
			length := countDigits(chars)
			if byte(chars>>(8*length%64)) == separator {
				if value := digitsValue(chars, length); value >= smallestOfLength[length] {
					dst[count*stride] = decimal(int64(value), 0)
					at += int(length) + 1
					continue
				}
			}
		}
		mark := marks[count]
		if mark == separator {
			mark = 0
		}
		cell, length := parseShort(text[at:], mark)
		if length == 0 {
			cell, length = parsePrefix(text[at:], mark)
		}
		end = at + length
		endsLine := end == len(text) || text[end] == '\n'
		if length == 0 || !endsLine && text[end] != separator {
			break
		}
		dst[count*stride] = cell
		if endsLine {
			return count + 1, end
		}
		at = end + 1
	}
	return count, at - 1
}

// smallestOfLength has the smallest number with so many digits and no leading zero. Eight digits may be the start
// of more, so they get none.
var smallestOfLength = [...]uint64{math.MaxUint64, 0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, math.MaxUint64}

// parseShort is parsePrefix for the usual decimal, which has under eight digits on each side of the mark.
// It has no loop, and no branch on the sign or the length. It gives a length of 0 for any other text.
func parseShort(text string, mark byte) (cell Cell, length int) {
	const lookAhead = 1 + 8 + 1 + 8 + 1
	if len(text) < lookAhead {
		return 0, 0
	}
	var sign, places uint
	if text[0] == '-' {
		sign = 1
	}
	chars := eightBytes(text[sign:])
	whole := countDigits(chars)
	digits, end := digitsValue(chars, whole), sign+whole
	if digits < smallestOfLength[whole] {
		return 0, 0
	}
	if text[end] == mark && mark != 0 {
		chars = eightBytes(text[end+1:])
		places = countDigits(chars)
		if places%8 == 0 || whole+places >= MaxDigits {
			return 0, 0
		}
		digits = digits*wholePowersOfTen[places] + digitsValue(chars, places)
		end += 1 + places
	}
	if digits < uint64(sign) || text[end]|0x20 == 'e' {
		return 0, 0
	}
	return decimal(int64(digits)*(1-2*int64(sign)), int(places)), int(end)
}

// parsePrefix reads the number at the start of text. Its length is 0 if [Parse] would not take it.
func parsePrefix(text string, mark byte) (cell Cell, length int) {
	start := 0
	if text != "" && text[0] == '-' {
		start = 1
	}
	if start == len(text) || !isDigit(text[start]) {
		return 0, 0
	}
	digits, end := appendDigits(0, text, start)
	whole, places := end-start, 0
	if end+1 < len(text) && text[end] == mark && mark != 0 && isDigit(text[end+1]) {
		digits, end = appendDigits(digits, text, end+1)
		places = end - start - whole - 1
	}
	exponent, signed, length := readExponent(text, end)
	if length == end && end-start <= MaxDigits {
		if whole > 1 && text[start] == '0' || digits == 0 && start > 0 {
			return 0, 0
		}
		return decimal(int64(digits)*int64(1-2*start), places), length
	}
	if !signed && (places == 0 || length <= MaxDigits) {
		return 0, 0
	}
	fits := whole+places <= maxExactDigits || len(strings.TrimLeft(text[start:end], "0.,")) <= maxExactDigits
	if power := places - exponent; fits && power >= 0 && power < len(powersOfFive) {
		return Float(divideByPowerOfTen(digits, power)) | Cell(start)<<63, length
	}
	x, err := strconv.ParseFloat(strings.Replace(text[:length], ",", ".", 1), 64)
	if err != nil {
		return 0, 0
	}
	return Float(x), length
}

// readExponent reads an exponent of up to three digits, such as e-05, if text has one at that index.
func readExponent(text string, at int) (exponent int, signed bool, end int) {
	if at+1 >= len(text) || text[at]|0x20 != 'e' {
		return 0, false, at
	}
	start := at + 1
	if text[start] == '-' || text[start] == '+' {
		start++
	}
	for end = start; end < min(len(text), start+3) && isDigit(text[end]); end++ {
		exponent = 10*exponent + int(text[end]-'0')
	}
	if end == start {
		return 0, false, at
	}
	if text[at+1] == '-' {
		exponent = -exponent
	}
	return exponent, start > at+1, end
}

// maxExactDigits is the number of digits that always fit in a uint64.
const maxExactDigits = 19

// powersOfFive has all those that fit in an int64.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for k := 1; k < len(powers); k++ {
		powers[k] = 5 * powers[k-1]
	}
	return powers
}()

// divideByPowerOfTen returns the float64 nearest to n/10ᵏ = n/5ᵏ · 2⁻ᵏ. It divides to 62 bits or more, and sets the
// last bit if there is a remainder, so that the conversion rounds as it would round the exact quotient.
func divideByPowerOfTen(n uint64, k int) float64 {
	nZeros, divisorZeros := bits.LeadingZeros64(n), bits.LeadingZeros64(powersOfFive[k])
	n <<= nZeros
	quotient, remainder := bits.Div64(n>>2, n<<62, powersOfFive[k]<<divisorZeros)
	quotient |= min(remainder, 1)
	const exponentBias, fractionBits = 1023, 52
	powerOfTwo := math.Float64frombits(uint64(exponentBias+divisorZeros-nZeros-62-k) << fractionBits)
	return float64(int64(quotient)) * powerOfTwo
}

// appendDigits reads the digits that start at an index of text onto the end of value, which may overflow.
func appendDigits(value uint64, text string, at int) (_ uint64, end int) {
	for at+8 <= len(text) {
		chars := eightBytes(text[at:])
		length := countDigits(chars)
		value = value*wholePowersOfTen[length] + digitsValue(chars, length)
		if length < 8 {
			return value, at + int(length)
		}
		at += 8
	}
	for ; at < len(text) && isDigit(text[at]); at++ {
		value = 10*value + uint64(text[at]-'0')
	}
	return value, at
}

var wholePowersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

func isDigit(b byte) bool { return b-'0' <= 9 }

// The functions below work on eight characters at once, held in a uint64 with the first in its lowest byte.

const eachByte = 0x0101010101010101

func eightBytes(text string) uint64 {
	_ = text[7] // one bounds check, after which the compiler makes one load of the rest
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// countDigits returns how many digits the characters start with.
func countDigits(chars uint64) uint {
	values := chars ^ '0'*eachByte
	aboveNine := (values + (0x80-10)*eachByte | values) & (0x80 * eachByte)
	return uint(bits.TrailingZeros64(aboveNine)) / 8
}

// digitsValue returns the number that the first few characters spell. It joins them in pairs, then fours, then all.
func digitsValue(chars uint64, length uint) uint64 {
	x := (chars ^ '0'*eachByte) << (64 - 8*length)
	x = (10*x + x>>8) & 0x00FF00FF00FF00FF
	x = (100*x + x>>16) & 0x0000FFFF0000FFFF
	return (10000*x + x>>32) & 0xFFFFFFFF
}
