package chart

import (
	"image/color"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Matrix is a table of coloured cells, the first row at the top. It suits up to about 30 rows and columns.
type Matrix struct {
	Rows, Cols         []string
	RowTitle, ColTitle string
	Cell               func(row, col int) Cell
	Legend             Legend
	Key                *Scale
}

// Cell is one patch of a [Matrix] or a [Map].
type Cell struct {
	Colour    color.RGBA
	Text, Tip string
}

// matrixLayout places the cells between the labels.
type matrixLayout struct {
	names, left, bottom vg.Length // the width of the rows' names, and the room beside and below the cells
	cell                vg.Point
	turned              bool // the columns' names stand upright
}

const turnedRoom vg.Length = 90

func (m Matrix) layout(width vg.Length) matrixLayout {
	l := matrixLayout{names: widest(m.Rows, 0.32*width)}
	if l.left = l.names + 8; m.RowTitle != "" {
		l.left += lineHeight + 4
	}
	l.cell.X = min((width-l.left-2)/vg.Length(len(m.Cols)), 110)
	l.cell.Y = min(max(230/vg.Length(len(m.Rows)), 19), 0.75*max(l.cell.X, 26))
	l.left += (width - 2 - l.left - l.cell.X*vg.Length(len(m.Cols))) / 2
	labels := lineHeight
	if names := widest(m.Cols, turnedRoom); names > l.cell.X-3 && l.cell.X < 64 {
		l.turned, labels = true, names+6
	}
	l.bottom = m.Key.height() + lineHeight + labels + 6
	return l
}

func (m Matrix) height(width vg.Length) vg.Length {
	l := m.layout(width)
	return l.bottom + l.cell.Y*vg.Length(len(m.Rows)) + m.Legend.height(width) + 2
}

func (m Matrix) draw(c *canvas) {
	l := m.layout(c.Max.X)
	m.Legend.draw(c)
	m.Key.draw(c)
	size := vg.Point{X: l.cell.X * vg.Length(len(m.Cols)), Y: l.cell.Y * vg.Length(len(m.Rows))}
	centre := func(row, col int) vg.Point {
		return vg.Point{X: l.left + l.cell.X*(vg.Length(col)+0.5), Y: l.bottom + size.Y - l.cell.Y*(vg.Length(row)+0.5)}
	}
	c.spots.Pull, c.spots.Reach = [2]float64{float64(l.cell.Y / l.cell.X), 1}, 0.72*l.cell.Y.Points()
	for row, name := range m.Rows {
		c.write(pen(Muted, text.XRight), l.left-6, centre(row, 0).Y, fit(name, l.names))
		for col := range m.Cols {
			cell, at := m.Cell(row, col), centre(row, col)
			c.box(cell.Colour, at.X-l.cell.X/2+0.75, at.Y-l.cell.Y/2+0.75, l.cell.X-1.5, l.cell.Y-1.5)
			c.writeWithin(l.cell.X-4, textSize, cell.Colour, at, cell.Text)
			c.spot(at, cell.Tip)
		}
	}
	for col, name := range m.Cols {
		if x := centre(0, col).X; l.turned {
			c.write(upright(pen(Muted, text.XRight)), x, l.bottom-5, fit(name, turnedRoom))
		} else {
			c.write(pen(Muted, text.XCenter), x, l.bottom-lineHeight/2-2, fit(name, l.cell.X-3))
		}
	}
	c.write(pen(Ink, text.XCenter), l.left+size.X/2, m.Key.height()+lineHeight/2+2, fit(m.ColTitle, max(size.X, 120)))
	c.write(upright(pen(Ink, text.XCenter)), l.left-l.names-8-lineHeight/2-2, l.bottom+size.Y/2, fit(m.RowTitle, max(size.Y, 60)))
}
