package source

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

var errTooLarge = fmt.Errorf("the workbook unpacks to over %d GB: save the sheet as CSV", MaxUnpacked>>30)

func damagedWorkbook(cause any) error {
	return fmt.Errorf("this is a damaged workbook or another kind of zip file (%.80q): save the table as CSV or .xlsx", fmt.Sprint(cause))
}

// survive turns a panic, which excelize meets on some damaged files, into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = damagedWorkbook(cause)
	}
}

func openWorkbook(in io.Reader, wanted string) (text *Text, err error) {
	defer survive(&err)
	packed, archive, err := readArchive(in)
	if err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(packed), excelize.Options{UnzipSizeLimit: MaxUnpacked, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	defer func() {
		if text == nil {
			_ = book.Close()
		}
	}()
	name, err := chooseSheet(book, wanted)
	if err != nil {
		return nil, err
	}
	s, err := openSheet(archive, book, name)
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	text = &Text{Reader: s, Workbook: true, close: func() { s.close(); _ = book.Close() }}
	if sheets := len(book.GetSheetList()); sheets > 1 && wanted == "" {
		text.Notes = []string{fmt.Sprintf("read sheet %q of %d: --sheet names another", name, sheets)}
	}
	return text, nil
}

// readArchive reads a zip file, and checks the sizes that it states before anything is unpacked.
func readArchive(in io.Reader) ([]byte, *zip.Reader, error) {
	packed, err := io.ReadAll(io.LimitReader(in, MaxUnpacked))
	if err != nil {
		return nil, nil, err
	}
	if len(packed) == MaxUnpacked {
		return nil, nil, errTooLarge
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, nil, damagedWorkbook(err)
	}
	size := 0.0
	for _, part := range archive.File {
		size += float64(part.UncompressedSize64)
	}
	if size > MaxUnpacked {
		return nil, nil, errTooLarge
	}
	for _, part := range archive.File {
		if err := verify(part); err != nil {
			return nil, nil, damagedWorkbook(err)
		}
	}
	return packed, archive, memory.Check(size, "the workbook", "save the sheet as CSV")
}

// verify unpacks a part for its checksum, because excelize takes damage in a sheet for its end.
func verify(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	_, err = io.CopyN(io.Discard, content, MaxUnpacked+1)
	if errors.Is(err, io.EOF) {
		return content.Close()
	}
	return err
}

// chooseSheet returns the sheet of that name or number or, if none is wanted, the first visible one that holds a table.
func chooseSheet(book *excelize.File, wanted string) (string, error) {
	names := book.GetSheetList()
	if len(names) == 0 {
		return "", damagedWorkbook("no sheets")
	}
	if wanted != "" {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(spell.Trim(name), spell.Trim(wanted)) }); i >= 0 {
			return names[i], nil
		}
		if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(names) {
			return names[n-1], nil
		}
		return "", fmt.Errorf("there is no sheet %q: the workbook has %.40q", wanted, names[:min(len(names), 20)])
	}
	best, most := names[0], 0
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); visible && len(names) > 1 {
			// A later sheet must be far more like a table to win, as data is next to a cover or notes.
			if score := tableScore(book, name); score > 3*most {
				best, most = name, score
			}
		}
	}
	return best, nil
}

// tableScore counts the cells at the top of a sheet. A number counts most, and a word that is alone in its row least.
func tableScore(book *excelize.File, name string) int {
	const enough = 200
	rows, err := book.Rows(name)
	if err != nil {
		return 0
	}
	defer func() { _ = rows.Close() }()
	score := 0
	for n := 0; n < headRows && score < enough && rows.Next(); n++ {
		row, _ := rows.Columns(excelize.Options{RawCellValue: true})
		row = slices.DeleteFunc(row, func(cell string) bool { return cell == "" })
		for _, cell := range row {
			if score += min(len(row), 2); spell.IsNumber(cell) {
				score += 8
			}
		}
	}
	return min(score, enough)
}

// Only a cell's format shows that its number is a date or a truth value. Formatting is slow, so the rows after these go by their columns.
const headRows = 500

// sheet reads a worksheet as CSV.
type sheet struct {
	stored, shown *excelize.Rows
	merges        *merges
	rowsRead      int
	from1904      bool
	respell       map[int]func(float64) string // for the columns of dates and truth values
	text          bytes.Buffer
}

func openSheet(archive *zip.Reader, book *excelize.File, name string) (*sheet, error) {
	properties, err := book.GetWorkbookProps()
	stored, storedErr := book.Rows(name)
	shown, shownErr := book.Rows(name)
	merges, mergesErr := readMerges(archive, book, name)
	return &sheet{
		stored: stored, shown: shown, merges: merges, from1904: properties.Date1904 != nil && *properties.Date1904, respell: map[int]func(float64) string{},
	}, errors.Join(err, storedErr, shownErr, mergesErr)
}

func (s *sheet) close() { _, _ = s.stored.Close(), s.shown.Close() }

func (s *sheet) Read(p []byte) (n int, err error) {
	defer survive(&err)
	out := csv.NewWriter(&s.text)
	for s.text.Len() < len(p) && s.stored.Next() {
		row, err := s.row()
		if err != nil {
			return 0, damagedWorkbook(err)
		}
		_ = out.Write(row) // a buffer takes everything
	}
	if err := s.stored.Error(); err != nil {
		return 0, damagedWorkbook(err)
	}
	out.Flush()
	return s.text.Read(p)
}

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

func (s *sheet) row() ([]string, error) {
	row, err := s.stored.Columns(excelize.Options{RawCellValue: true})
	var shown []string
	if s.rowsRead++; s.rowsRead <= headRows && s.shown.Next() {
		shown, _ = s.shown.Columns()
	}
	for i, cell := range row {
		x, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			row[i] = oneLine.Replace(cell)
			continue
		}
		if i < len(shown) {
			s.respell[i] = s.spelling(x, shown[i])
		}
		if respell := s.respell[i]; respell != nil {
			row[i] = respell(x)
		} else if len(cell) > 15 && strings.Contains(cell, ".") { // 83.1 may be stored as 83.09999999999999
			row[i] = cells.Format(x)
		}
	}
	return s.merges.fill(s.rowsRead, row), err
}

// spelling returns how to write a stored number that is shown in that way, or nil if it is just a number.
func (s *sheet) spelling(stored float64, shown string) func(float64) string {
	switch {
	case shown == "TRUE" || shown == "FALSE":
		return func(x float64) string { return strings.ToUpper(strconv.FormatBool(x != 0)) }
	case spell.IsDate(shown), s.showsYear(stored, shown),
		spell.IsDate(shown+" 2000") && !spell.IsNumber(shown): // the format may leave the year out
		return s.date
	}
	return nil
}

// showsYear finds a date in any language or format, such as 2020年2月1日, 20200201 or 2020, by the year that the stored number stands for.
func (s *sheet) showsYear(stored float64, shown string) bool {
	const earliest, latest = 10_000, 73_000 // 1927 and 2099; a smaller number may be its own year
	if !(stored >= earliest && stored <= latest) {
		return false
	}
	date, _ := excelize.ExcelDateToTime(stored, s.from1904) // it refuses only negative numbers
	year := strconv.Itoa(date.Year())
	if spell.IsNumber(shown) {
		return shown == year || shown == date.Format("20060102")
	}
	numbers := strings.FieldsFunc(shown, func(r rune) bool { return r < '0' || r > '9' })
	return slices.Contains(numbers, year) && !slices.ContainsFunc(numbers, func(number string) bool { return len(number) > len(year) })
}

func (s *sheet) date(serial float64) string {
	date, err := excelize.ExcelDateToTime(serial, s.from1904)
	if err != nil {
		return cells.Format(serial)
	}
	return strings.TrimSuffix(date.Round(time.Second).Format(time.DateTime), " 00:00:00")
}
