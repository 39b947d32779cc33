package table

import (
	"math"
	"slices"
	"strings"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/guess"
)

// oneHotJoiner stands between the names of one-hot columns in the name of the column that they make together.
const oneHotJoiner = "+"

// findOneHot returns the column that a name such as red+green+blue stands for, or nil.
func (x *nameIndex) findOneHot(name string) *Column {
	if c, found := x.oneHot.Load(name); found {
		return c.(*Column)
	}
	members := x.splitJoined(name)
	if len(members) < 2 || !guess.AllBinary(evidenceOf(members)...) {
		return nil
	}
	c, _ := x.oneHot.LoadOrStore(name, joinOneHot(members))
	return c.(*Column)
}

// splitJoined returns the columns that are joined in a name, or nil. Their own names may hold plus signs, as C++ does.
func (x *nameIndex) splitJoined(name string) (members []*Column) {
	const maxParts = 4 // of one name
	parts := strings.Split(name, oneHotJoiner)
	for len(parts) > 0 {
		n := min(len(parts), maxParts)
		for n > 0 && x.find(strings.Join(parts[:n], oneHotJoiner)) == nil {
			n--
		}
		if n == 0 {
			return nil
		}
		members = append(members, x.find(strings.Join(parts[:n], oneHotJoiner)))
		parts = parts[n:]
	}
	return members
}

// joinOneHot returns a text column with the name of the member that holds each row's 1.
// A row is missing unless just one of them does.
func joinOneHot(members []*Column) *Column {
	words := []cells.Word{blankWord}
	blank := cells.WordAt(0)
	packed := slices.Repeat([]cells.Cell{blank}, members[0].Len())
	ones := make([]int, len(packed))
	for _, member := range members {
		label := cells.WordAt(len(words))
		words = append(words, cells.Word{Text: member.Name, Value: math.NaN()})
		for row, x := range member.Floats() {
			if x == 1 {
				packed[row] = label
				ones[row]++
			}
			if ones[row] > 1 {
				packed[row] = blank
			}
		}
	}
	c := newColumn(pack(strings.Join(namesOf(members), oneHotJoiner), Text, packed, cells.NewWords(words...)))
	c.members = members
	return c
}
