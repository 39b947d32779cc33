package ir

// LongColumn is the length from which a column is worth keeping as a row.
const LongColumn = 32

// Turn returns the transpose of a column, computed as a row as far back as its ops allow.
// Rows are padded to whole vectors, so a column takes a vector for each element.
func (g *Graph) Turn(column *Node) *Node {
	turned := map[*Node]*Node{}
	var turn func(n *Node) *Node
	turn = func(n *Node) *Node {
		if turned[n] != nil {
			return turned[n]
		}
		row := g.Transpose(n)
		switch {
		case n.IsScalar() || n.Op == Broadcast:
		case n.Op.Elementwise():
			args := make([]*Node, len(n.Args))
			for i, arg := range n.Args {
				args[i] = turn(arg)
			}
			row = g.Map(n.Op, args...)
		case n.Op == Product && n.TransposeA && !n.TransposeB:
			row = g.Product(n.Inner, g.Transpose(n.Args[1]), n.Args[0])
		}
		turned[n] = row
		return row
	}
	return turn(column)
}
