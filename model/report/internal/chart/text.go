package chart

import (
	"image/color"
	"math"
	"strings"

	"github.com/rivo/uniseg"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/gnn/gnn/table"
)

const (
	textSize   vg.Length = 12
	lineHeight vg.Length = 18
)

// typesetter allows for the letters that the built-in font lacks, which another font will supply.
type typesetter struct{ text.Plain }

func (t typesetter) Box(line string, f font.Font) (width, height, depth vg.Length) {
	width, height, depth = t.Plain.Box(line, f)
	return width + t.allowance(line, f), height, depth
}

func (t typesetter) Draw(c vg.Canvas, line string, style text.Style, at vg.Point) {
	sin, cos := math.Sincos(style.Rotation)
	shift := vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(vg.Length(style.XAlign) * t.allowance(line, style.Font))
	t.Plain.Draw(c, line, style, at.Add(shift))
}

// allowance is how much wider the missing letters are than the font's empty box, at about half an em a terminal cell.
func (t typesetter) allowance(line string, f font.Font) (extra vg.Length) {
	face := t.Fonts.Lookup(f, f.Size)
	for _, letter := range line {
		if !hasLetter(face, letter) {
			extra += 0.52*f.Size*vg.Length(uniseg.StringWidth(string(letter))) - face.Width(string(letter))
		}
	}
	return extra
}

func hasLetter(face font.Face, letter rune) bool {
	glyph, err := face.Face.GlyphIndex(nil, letter)
	return err == nil && glyph != 0
}

// pen returns the style of text that is aligned as given across, and centred down.
func pen(colour color.Color, align text.XAlignment) text.Style {
	return text.Style{
		Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: textSize},
		XAlign: align, YAlign: text.YCenter, Handler: typesetter{text.Plain{Fonts: font.DefaultCache}},
	}
}

func upright(style text.Style) text.Style {
	style.Rotation = math.Pi / 2
	return style
}

func widthOf(label string) vg.Length { return pen(Ink, text.XLeft).Width(label) }

// widest returns the width of the widest label, up to a limit.
func widest(labels []string, limit vg.Length) (width vg.Length) {
	for _, label := range labels {
		width = max(width, widthOf(fit(label, limit)))
	}
	return width
}

// fit makes a user's text one line of at most that width. It cuts out the middle, as names often differ at the end.
func fit(label string, width vg.Length) string {
	const longest = 120 // letters that any figure has room for
	var letters []string
	for graphemes := uniseg.NewGraphemes(strings.ToValidUTF8(table.Printable(label), "?")); graphemes.Next(); {
		letters = append(letters, graphemes.Str())
	}
	if whole := strings.Join(letters, ""); len(letters) <= longest && widthOf(whole) <= width+0.01 {
		return whole
	}
	for kept := min(len(letters)-1, longest, int(width/3)); kept > 0; kept-- {
		tail := kept / 3
		if cut := strings.Join(letters[:kept-tail], "") + "…" + strings.Join(letters[len(letters)-tail:], ""); widthOf(cut) <= width {
			return cut
		}
	}
	return "…"
}

// write centres a line of text on a height, by its capitals.
func (c *canvas) write(style text.Style, x, y vg.Length, line string) {
	sin, cos := math.Sincos(style.Rotation)
	lift := 0.12 * style.Font.Size
	c.FillText(style, vg.Point{X: x - lift*vg.Length(sin), Y: y + lift*vg.Length(cos)}, line)
}

// writeWithin writes on a patch of colour, smaller if need be, or not at all if that is too small to read.
func (c *canvas) writeWithin(width, size vg.Length, ground color.Color, at vg.Point, line string) {
	if line == "" || width < 9 {
		return
	}
	const smallest = 7.5
	line = fit(line, max(width*textSize/smallest, 30))
	style := pen(legibleOn(ground), text.XCenter)
	if style.Font.Size = min(size, textSize*width/widthOf(line), 0.8*width); style.Font.Size >= smallest-0.1 {
		c.write(style, at.X, at.Y, line)
	}
}
