package network

import (
	"math"
	"strings"
	"time"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	model "github.com/shardbook/shardbook/analyses/network"
)

const (
	startColumn = iota
	latencyColumn
	bytesColumn
	srcColumn
	dstColumn
)

var csvColumns = [...]string{"start_ns", "latency_us", "bytes", "src", "dst"}

type csvReader struct {
	*tabular.Reader
	at [len(csvColumns)]int
}

func readCSV(files engine.Files, name, decimal string) (*profile, error) {
	table, err := tabular.Open(files, name, tabular.Options{Expect: csvColumns[:], Decimal: decimal})
	if err != nil {
		return nil, notTrace{err}
	}
	defer table.Close()
	rows := csvReader{Reader: table}
	if err := rows.findColumns(); err != nil {
		return nil, err
	}
	read := newProfile("")
	for rows.Next() {
		if err := rows.addTo(read.exact); err != nil {
			return nil, err
		}
	}
	return read, rows.Err()
}

func (r *csvReader) findColumns() error {
	var missing []string
	for i, name := range csvColumns {
		// Spreadsheets keep the unit as people write it.
		if r.at[i] = r.Column(name, strings.Replace(name, "_us", " µs", 1), strings.Replace(name, "_us", " μs", 1)); r.at[i] < 0 {
			missing = append(missing, name)
		}
	}
	if missing == nil {
		return nil
	}
	err := r.Errorf("the header lacks %s; a trace has the columns %s, and this file has %s",
		strings.Join(missing, ", "), strings.Join(csvColumns[:], ","), prose.Shorten(strings.Join(r.Names(), ","), 120))
	if len(missing) == len(csvColumns) {
		return notTrace{err}
	}
	return err
}

func (r *csvReader) addTo(trace *model.Trace) error {
	start, hasStart, err := r.Int(r.at[startColumn])
	if err != nil {
		return err
	}
	latency, err := r.Float(r.at[latencyColumn])
	if err != nil {
		return err
	}
	bytes, hasBytes, err := r.Int(r.at[bytesColumn])
	if err != nil {
		return err
	}
	src, dst := r.Name(r.at[srcColumn]), r.Name(r.at[dstColumn])
	switch {
	case !hasStart:
		return r.lacks(startColumn)
	case isRounded(start, r.Text(r.at[startColumn])):
		return r.Errorf("start_ns is %s, so a spreadsheet has rounded away the time; use the original file, or count from the first transfer", r.Text(r.at[startColumn]))
	case math.IsNaN(latency):
		return r.lacks(latencyColumn)
	case len(src) == 0:
		return r.lacks(srcColumn)
	case len(dst) == 0:
		return r.lacks(dstColumn)
	case latency < 0:
		return r.Errorf("latency_us is %v, but cannot be negative; write 0 where clocks disagree", latency)
	case bytes < 0:
		return r.Errorf("bytes is %d, but cannot be negative; leave it empty if the size is unknown", bytes)
	case !hasBytes:
		bytes = model.UnknownSize
	}
	err = trace.Add(model.Transfer{Start: start, Latency: duration(latency, time.Microsecond), Bytes: bytes, Src: string(src), Dst: string(dst)})
	if err != nil {
		return r.Errorf("%v", err)
	}
	return nil
}

// isRounded knows a wall clock that has been saved as 1.75E+18.
func isRounded(start int64, text []byte) bool {
	return start > 1<<53 && len(text) <= len("1.750000E+18")
}

func (r *csvReader) lacks(column int) error {
	return r.Errorf("%s has no value; fill it in or remove the row", csvColumns[column])
}

// duration rounds an amount that is not negative to whole nanoseconds, without overflow.
func duration(amount float64, unit time.Duration) time.Duration {
	return time.Duration(math.RoundToEven(min(amount*float64(unit), 1<<62)))
}
