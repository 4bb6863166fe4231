package network

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/early"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	model "github.com/shardbook/shardbook/analyses/network"
)

type csvReader struct {
	*tabular.Reader
	columns [len(csvColumns)]csvColumn
}

type csvOptions struct {
	decimal string
	renames renames
}

func readCSV(files engine.Files, name string, options csvOptions) (*profile, error) {
	expected := append(csvNames(), "source", "destination")
	for _, each := range options.renames {
		expected = append(expected, each.Headings...)
	}
	table, err := tabular.Open(files, name, tabular.Options{Expect: expected, Decimal: options.decimal})
	if err != nil {
		return nil, dataset.Foreign{Err: err}
	}
	defer table.Close()
	rows, read, headerLine := csvReader{Reader: table}, newProfile(""), table.Line()
	if read.Twins, err = rows.findColumns(options.renames); err != nil {
		return nil, err
	}
	if read.Formats = []string{"CSV"}; !rows.Next() {
		read.headerOnly = []string{name}
		return read, rows.Err()
	}
	if err := rows.findUnits(headerLine); err != nil {
		return nil, err
	}
	if err := rows.readAll(read); err != nil {
		return nil, err
	}
	for _, column := range rows.columns {
		read.Columns = append(read.Columns, column.Use)
	}
	read.Unused = len(rows.Names()) - len(csvColumns)
	return read, nil
}

// readAll reads the current row and all that follow, on two cores as far as it can.
func (r *csvReader) readAll(read *profile) error {
	first, second := r.newPart(), r.newPart()
	if err := r.addTo(&first.trace); err != nil {
		return err
	}
	if err := early.InTurns(first, second); err != nil {
		return err
	}
	if err := r.addRestTo(&first.trace); err != nil {
		return err
	}
	read.exact, read.Summaries = &first.trace, r.Summaries()+first.Summaries()+second.Summaries()
	return read.exact.Join(&second.trace)
}

// A csvPart is an early.Worker.
type csvPart struct {
	*tabular.Part
	rows  csvReader
	trace model.Trace
}

func (r *csvReader) newPart() *csvPart {
	part := r.NewPart()
	return &csvPart{Part: part, rows: csvReader{part.Reader, r.columns}}
}

func (p *csvPart) Work() error { return p.rows.addRestTo(&p.trace) }

func (r *csvReader) addRestTo(trace *model.Trace) error {
	for r.Next() {
		if err := r.addTo(trace); err != nil {
			return err
		}
	}
	return r.Err()
}

func (r *csvReader) addTo(trace *model.Trace) error {
	start, hasStart, err := r.whole(&r.columns[startColumn])
	if err != nil {
		return err
	}
	latency, err := r.Float(r.columns[latencyColumn].at)
	if err != nil {
		return err
	}
	size, hasSize, err := r.whole(&r.columns[bytesColumn])
	if err != nil {
		return err
	}
	src, dst := r.Name(r.columns[srcColumn].at), r.Name(r.columns[dstColumn].at)
	switch {
	case !hasStart:
		return r.lacks(startColumn)
	case isRounded(start, r.Name(r.columns[startColumn].at)):
		return r.refuse(startColumn, "so a spreadsheet has rounded away the time; use the original file, or count from the first transfer")
	case math.IsNaN(latency):
		return r.lacks(latencyColumn)
	case len(src) == 0:
		return r.lacks(srcColumn)
	case len(dst) == 0:
		return r.lacks(dstColumn)
	case latency < 0:
		return r.refuse(latencyColumn, "but cannot be negative; write 0 where clocks disagree")
	case size < 0:
		return r.refuse(bytesColumn, "but cannot be negative; leave it empty if the size is unknown")
	case !hasSize:
		size = model.UnknownSize
	}
	var transfer model.Transfer // Go would build a literal elsewhere and copy it
	transfer.Start, transfer.Latency, transfer.Bytes = start, duration(latency, time.Duration(r.columns[latencyColumn].scale)), size
	transfer.Src, transfer.Dst = string(src), string(dst)
	if err := trace.Add(transfer); err != nil {
		return r.Errorf("%v", err)
	}
	return nil
}

// whole reads a cell as whole nanoseconds or bytes.
func (r *csvReader) whole(column *csvColumn) (value int64, present bool, err error) {
	if column.scale == 1 {
		return r.Int(column.at)
	}
	number, err := r.Float(column.at)
	if err != nil || math.IsNaN(number) {
		return 0, false, err
	}
	if math.Abs(number*column.scale) >= 1<<62 {
		return 0, false, r.Errorf("%s is %s, which is too large for %s; check the unit", column.Name, r.Text(column.at), column.Unit)
	}
	// A float64 cannot hold a wall clock to the nanosecond, so the fraction is read separately.
	before, after, _ := bytes.Cut(bytes.ReplaceAll(r.Text(column.at), []byte(","), []byte(".")), []byte("."))
	integer, err := strconv.ParseUint(string(before), 10, 62)
	fraction, fractionErr := strconv.ParseFloat("0."+string(after), 64)
	if err == nil && fractionErr == nil && math.Abs(float64(integer)+fraction-number) <= 1e-12*number {
		return int64(integer)*int64(column.scale) + int64(math.Round(fraction*column.scale)), true, nil
	}
	return int64(math.Round(number * column.scale)), true, nil
}

// isRounded recognises a wall clock that was saved as 1.75E+18.
func isRounded(start int64, text []byte) bool {
	return start > 1<<53 && len(text) <= len("1.750000E+18") && bytes.ContainsAny(text, "eE")
}

func (r *csvReader) refuse(column int, why string) error {
	return r.Errorf("%s is %s, %s", r.columns[column].Name, r.Text(r.columns[column].at), why)
}

func (r *csvReader) lacks(column int) error {
	return r.Errorf("%s has no value; fill it in or remove the row", r.columns[column].Name)
}

// duration rounds an amount that is not negative to whole nanoseconds, without overflow.
func duration(amount float64, unit time.Duration) time.Duration {
	return time.Duration(math.RoundToEven(min(amount*float64(unit), 1<<62)))
}
