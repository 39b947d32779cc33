package chart

import (
	"fmt"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// letteredCanvas is an image that notices the letters that its font lacks.
type letteredCanvas struct {
	*vgimg.Canvas
	err error
}

func (c *letteredCanvas) FillString(face font.Face, at vg.Point, text string) {
	for _, letter := range text {
		if !hasLetter(face, letter) {
			c.err = fmt.Errorf("the font of PNG figures has no %q, which is in %q: save them as SVG", letter, text)
		}
	}
	c.Canvas.FillString(face, at, text)
}
