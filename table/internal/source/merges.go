package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// merges gives the value of a cell that is merged down a column, such as a province beside its districts, to each row that it spans.
type merges struct {
	starting map[int][]merge // by their first row
	open     map[int]merge   // by column
}

type merge struct {
	column, lastRow int // the column counts from 0
	value           string
}

// fill returns the cells of a row with those that merges cover. It must see the rows in order.
func (m *merges) fill(number int, row []string) []string {
	if len(row) == 0 {
		return row
	}
	for column, above := range m.open {
		if number > above.lastRow {
			delete(m.open, column)
			continue
		}
		row = append(row, make([]string, max(0, column+1-len(row)))...)
		row[column] = above.value
	}
	for _, start := range m.starting[number] {
		if start.column < len(row) {
			start.value = row[start.column]
			m.open[start.column] = start
		}
	}
	return row
}

var mergeTag = regexp.MustCompile(`<(?:\w+:)?mergeCell\s+ref=["'](\w+):(\w+)`)

// readMerges scans a sheet's XML, because excelize's own list would load the whole sheet and compare every pair of merges.
func readMerges(archive *zip.Reader, book *excelize.File, name string) (*merges, error) {
	m := &merges{starting: map[int][]merge{}, open: map[int]merge{}}
	part, err := archive.Open(sheetPath(archive, book, name))
	if err != nil { // no spreadsheet program puts its sheets elsewhere
		return m, nil
	}
	defer func() { _ = part.Close() }()
	for tags := bufio.NewReader(part); err == nil || errors.Is(err, bufio.ErrBufferFull); {
		var tag []byte
		if tag, err = tags.ReadSlice('>'); !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if corners := mergeTag.FindSubmatch(tag); corners != nil {
			column, first, _ := excelize.CellNameToCoordinates(string(corners[1]))
			if _, last, _ := excelize.CellNameToCoordinates(string(corners[2])); first > 0 && last > first {
				m.starting[first] = append(m.starting[first], merge{column: column - 1, lastRow: last})
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return m, err
}

// sheetPath returns the place of a sheet in the archive, or "".
func sheetPath(archive *zip.Reader, book *excelize.File, name string) string {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	text, _ := fs.ReadFile(archive, "xl/_rels/workbook.xml.rels")
	_ = xml.Unmarshal(text, &links)
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if sheet.Name == name && sheet.ID == link.ID {
				return path.Join("xl", strings.TrimPrefix(link.Target, "/xl/"))
			}
		}
	}
	return ""
}
