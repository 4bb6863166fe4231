// Package printout writes a report for a terminal or another program: text, JSON or CSV.
package printout

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/internal/jsontext"
)

// JSON writes the results with the named tables, a row to a line so that a long table streams.
func JSON(w io.Writer, outcome *directive.Outcome, r *report.Report, tables []string) error {
	out := jsonWriter{Writer: bufio.NewWriterSize(w, 64<<10)}
	notices := []param.Table{}
	for _, notice := range outcome.Answer.Notices {
		notices = append(notices, param.Table{{Key: "level", Value: notice.Level}, {Key: "text", Value: notice.Text}})
	}
	out.value("{\n  \"engine\": ", outcome.Engine)
	out.value(",\n  \"params\": ", outcome.Params())
	out.value(",\n  \"values\": ", outcome.Values())
	out.text(",\n  \"tables\": {")
	for i, name := range tables {
		out.value(separator(i)+"\n    ", name)
		out.table(r.Table(name))
	}
	out.value("\n  },\n  \"notices\": ", notices)
	out.text("\n}\n")
	if out.err != nil {
		return out.err
	}
	return out.Flush()
}

func separator(index int) string {
	if index == 0 {
		return ""
	}
	return ","
}

// jsonWriter keeps the first error, as bufio.Writer does.
type jsonWriter struct {
	*bufio.Writer
	err error
}

func (w *jsonWriter) text(text string) { _, _ = w.WriteString(text) } // Flush reports it

func (w *jsonWriter) encode(value any) string {
	encoded, err := json.Marshal(value)
	if w.err == nil {
		w.err = err
	}
	return string(encoded)
}

func (w *jsonWriter) value(before string, value any) {
	w.text(before)
	w.text(w.encode(value))
}

func (w *jsonWriter) table(table *report.Table) {
	keys := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		keys[i] = separator(i) + w.encode(column.Name) + ":"
	}
	w.text(": [")
	var line []byte
	for i, row := range table.Rows {
		line = append(append(line[:0], separator(i)...), "\n      {"...)
		for j, cell := range row {
			line = jsontext.AppendValue(append(line, keys[j]...), report.Plain(cell))
		}
		line = append(line, '}')
		_, _ = w.Write(line) // Flush reports it
	}
	w.text("\n    ]")
}
