package chart

import (
	"fmt"
	"io"
	"log"
	"slices"
	"strings"

	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/bidi"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// letteredCanvas is an image that takes from the system's fonts the scripts that gonum cannot set.
type letteredCanvas struct {
	*vgimg.Canvas
	fonts *fontscan.FontMap // nil until it is needed, as the first search for fonts is slow
	err   error
}

func (c *letteredCanvas) FillString(face font.Face, at vg.Point, text string) {
	beyondGonum := func(letter rune) bool {
		properties, _ := bidi.LookupRune(letter)
		return !hasLetter(face, letter) || properties.Class() == bidi.R
	}
	if !strings.ContainsFunc(text, beyondGonum) {
		c.Canvas.FillString(face, at, text)
	} else if c.err == nil {
		c.err = c.fillShaped(face.Font.Size, at, text)
	}
}

func (c *letteredCanvas) fillShaped(size vg.Length, at vg.Point, text string) error {
	lacking := fmt.Errorf("no font on this computer has all the letters of %q: install one, or save the figures as SVG", text)
	if c.fonts == nil {
		if c.fonts = fontscan.NewFontMap(log.New(io.Discard, "", 0)); c.fonts.UseSystemFonts("") != nil {
			return lacking
		}
		c.fonts.SetQuery(fontscan.Query{Families: []string{"Liberation Sans", "Arial", fontscan.SansSerif}})
	}
	const em = 1000 // the size at which text is shaped, since the shaper rounds its size
	length := func(units fixed.Int26_6) vg.Length { return vg.Length(units) / 64 / em * size }
	letters := []rune(text)
	var runs []shaping.Output
	for _, input := range new(shaping.Segmenter).Split(shaping.Input{Text: letters, RunEnd: len(letters), Size: fixed.I(em)}, c.fonts) {
		if input.Face == nil {
			return lacking
		}
		runs = append(runs, new(shaping.HarfbuzzShaper).Shape(input))
	}
	lines, _ := new(shaping.LineWrapper).WrapParagraph(shaping.WrapConfig{}, 1000*em, letters, shaping.NewSliceIterator(runs))
	runs = slices.Concat(lines...)
	slices.SortStableFunc(runs, func(a, b shaping.Output) int { return int(a.VisualIndex - b.VisualIndex) })
	for _, run := range runs {
		for _, glyph := range run.Glyphs {
			outline, ok := run.Face.GlyphDataOutline(glyph.GlyphID)
			if !ok || glyph.GlyphID == 0 {
				return lacking
			}
			c.Fill(glyphPath(outline.Segments, at.Add(vg.Point{X: length(glyph.XOffset), Y: length(glyph.YOffset)}), size/vg.Length(run.Face.Upem())))
			at.X += length(glyph.Advance)
		}
	}
	return nil
}

func glyphPath(segments []opentype.Segment, origin vg.Point, scale vg.Length) (path vg.Path) {
	for _, segment := range segments {
		var p [3]vg.Point
		for i, point := range segment.Args {
			p[i] = origin.Add(vg.Point{X: vg.Length(point.X), Y: vg.Length(point.Y)}.Scale(scale))
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			path.Move(p[0])
		case opentype.SegmentOpLineTo:
			path.Line(p[0])
		case opentype.SegmentOpQuadTo:
			path.QuadTo(p[0], p[1])
		case opentype.SegmentOpCubeTo:
			path.CubeTo(p[0], p[1], p[2])
		}
	}
	return path
}
