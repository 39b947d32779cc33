package report

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gnn/gnn/model/report/internal/chart"
	"github.com/gnn/gnn/table"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// Write writes the page as HTML.
func (p *Page) Write(w io.Writer) error {
	lists := &sharedLists{index: map[string]int{}, all: []json.RawMessage{}}
	page, err := template.New("page").Funcs(template.FuncMap{
		"text":     table.Printable,
		"words":    func(line string) []string { return strings.Split(line, " ") },
		"unbroken": unbroken,
		"blocks":   blocks,
		"pictures": lists.pictures,
		"lists":    func() []json.RawMessage { return lists.all },
		"size":     func(f Figure) size { return f.size },
		"style":    func() template.CSS { return template.CSS(pageStyle) },
		"script":   func() template.JS { return template.JS(pageScript) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

var hyphenated = regexp.MustCompile(`\b\d{1,4}(?:\.\d{1,4})?e?(?:-\d{1,3}){1,2}\b`)

// unbroken escapes a sentence, and keeps a line from ending within 3e-16 or 1961-12.
func unbroken(sentence string) template.HTML {
	return template.HTML(hyphenated.ReplaceAllString(template.HTMLEscapeString(sentence), "<span>$0</span>"))
}

// picture is a figure at one width. Its numbers of lists are for page.js.
type picture struct {
	SVG              template.HTML // in which package chart has escaped the text
	At, Tips, Values int
	Name             string
	Pull             [2]float64
	Reach            float64
}

// sharedLists holds the tooltips' data. A list that several figures have, as the views of a map do, is kept once.
type sharedLists struct {
	index map[string]int
	all   []json.RawMessage
}

func (s *sharedLists) add(list any) int {
	encoded, _ := json.Marshal(list) // strings and integers always encode
	at, known := s.index[string(encoded)]
	if !known {
		at, s.index[string(encoded)] = len(s.all), len(s.all)
		s.all = append(s.all, encoded)
	}
	return at
}

// pictures draws a figure, and a wide one again for narrow screens.
func (s *sharedLists) pictures(f Figure) (pictures []picture) {
	if f.chart == nil {
		return nil
	}
	sizes := []size{f.size}
	if f.size == wide {
		sizes = append(sizes, normal)
	}
	for _, size := range sizes {
		svg, spots := chart.SVG(f.chart, widths[size])
		pictures = append(pictures, picture{
			SVG: template.HTML(svg), At: s.add(spots.At), Tips: s.add(spots.Tips), Values: s.add(spots.Values),
			Name: brief(spots.Name), Pull: spots.Pull, Reach: spots.Reach,
		})
	}
	return pictures
}

// block is a section with the untitled ones that follow it.
type block struct {
	Sections []sectionView
	Wide     bool
}

type sectionView struct {
	Section
	Right []bool // the columns that are set flush right
}

func blocks(sections []Section) (all []block) {
	for _, s := range sections {
		if len(s.Lines)+len(s.Rows) == 0 {
			continue
		}
		if s.Title != "" || all == nil {
			all = append(all, block{})
		}
		view, letters := sectionView{Section: s}, 0
		for _, row := range append(slices.Clip(s.Rows), s.Header) {
			for column := len(view.Right); column < len(row); column++ {
				view.Right = append(view.Right, s.Numeric(column))
			}
			letters = max(letters, leastLetters(row))
		}
		const lettersInColumn = 76
		last := &all[len(all)-1]
		last.Sections, last.Wide = append(last.Sections, view), last.Wide || s.Header != nil && letters > lettersInColumn
	}
	return all
}

// leastLetters is about how wide a row is when its long cells wrap.
func leastLetters(row []string) (letters int) {
	for _, cell := range row {
		letters += 3 + min(utf8.RuneCountInString(cell), 24)
	}
	return letters
}
