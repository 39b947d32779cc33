package main

import (
	"io"
	"strconv"

	"github.com/gnn/gnn/internal/safefile"
	"github.com/gnn/gnn/internal/tablewriter"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/present"
	"github.com/gnn/gnn/table"
)

// scoreTableFile asks for the scores, or the ranking, as a table to paste into a paper.
type scoreTableFile struct {
	Path string `json:"table" value:"PATH" help:"where to write the scores or the ranking, as .csv, .md or .tex"`
}

func (f scoreTableFile) checkFormat() error {
	if f.Path == "" {
		return nil
	}
	return present.CheckTablePath(f.Path)
}

// forScripts reports whether the table is for a program to read, and not for a page.
func (f scoreTableFile) forScripts() bool { return hasExtension(f.Path, ".csv") }

func (s *session) saveScoreTable(f scoreTableFile, scores present.Section) error {
	return s.saveExtra("the table", f.Path, func(path string) error { return present.SaveTable(path, scores) })
}

// saveExtra writes a file that a flag may have asked for, and says so if it had to take another name.
func (s *session) saveExtra(what, path string, write func(path string) error) error {
	if path == "" {
		return nil
	}
	saved, err := s.save(path, write)
	if err == nil && saved != path {
		s.tell("Saved " + what + " as " + saved)
	}
	return err
}

// splitsFile asks for the part and the fold of each row.
type splitsFile struct {
	Path string `json:"splits" value:"PATH" help:"where to write which part and fold each row was in, as CSV"`
}

func (s *session) saveSplits(f splitsFile, m *model.Model, t *table.Table) error {
	return s.saveExtra("the splits", f.Path, func(path string) error {
		return safefile.Write(path, func(w io.Writer) error { return writeSplits(w, m, t) })
	})
}

// writeSplits writes a line for each row of the table: its number from 1, its IDs, its part and its fold.
func writeSplits(w io.Writer, m *model.Model, t *table.Table) error {
	header := []string{"row"}
	var ids []*table.Column
	for _, name := range m.Preparation.IDs {
		column, err := t.Column(name)
		if err != nil {
			return err
		}
		if name == "row" || name == "part" || name == "fold" {
			name = "input_" + name
		}
		header, ids = append(header, name), append(ids, column)
	}
	out := tablewriter.NewCSV(w)
	if err := out.Write(append(header, "part", "fold")...); err != nil {
		return err
	}
	for row, split := range m.Training.Splits() {
		cells := []string{strconv.Itoa(row + 1)}
		for _, id := range ids {
			cells = append(cells, id.Text(row))
		}
		fold := ""
		if split.Fold > 0 {
			fold = strconv.Itoa(split.Fold)
		}
		if err := out.Write(append(cells, split.Part, fold)...); err != nil {
			return err
		}
	}
	return out.Flush()
}
