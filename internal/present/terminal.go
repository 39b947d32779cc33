package present

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/gnn/gnn/table"
)

// Write shows the sections as plain text, with no control code from users' text.
func Write(w io.Writer, sections ...Section) error {
	var blocks []string
	for _, s := range sections {
		var lines []string
		indent := ""
		if s.Title != "" {
			lines, indent = append(lines, table.Printable(s.Title)), "  "
		}
		for _, line := range s.Lines {
			lines = append(lines, indent+table.Printable(line))
		}
		for _, line := range s.tableLines() {
			lines = append(lines, "  "+line)
		}
		if len(lines) > 0 {
			blocks = append(blocks, strings.Join(lines, "\n")+"\n")
		}
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func (s Section) tableLines() []string {
	var cells [][]string
	var widths []int
	for _, row := range slices.Concat([][]string{s.Header}, s.Rows) {
		if row = slices.Clone(row); len(row) == 0 {
			continue
		}
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for j := range row {
			row[j] = table.Printable(row[j])
			widths[j] = max(widths[j], uniseg.StringWidth(row[j]))
		}
		cells = append(cells, row)
	}
	lines := make([]string, len(cells))
	for j, width := range widths {
		numeric := s.Numeric(j)
		for i, row := range cells {
			if j >= len(row) {
				continue
			}
			if padding := strings.Repeat(" ", width-uniseg.StringWidth(row[j])); numeric {
				lines[i] += padding + row[j] + "  "
			} else {
				lines[i] += row[j] + padding + "  "
			}
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

var numberCell = regexp.MustCompile(`^([-±]? ?[\d.]+(e[-+]?\d+)? ?(%|s|ms)?|-|)$`)

// Numeric reports whether a column of the table holds only numbers, which are set flush right.
func (s Section) Numeric(column int) bool {
	return s.Header != nil && !slices.ContainsFunc(s.Rows, func(row []string) bool {
		return column < len(row) && !numberCell.MatchString(row[column])
	})
}
