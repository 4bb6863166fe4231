package printout

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"

	"github.com/shardbook/shardbook/analyses/report"
)

// CSV writes one table with unrounded numbers.
func CSV(w io.Writer, table *report.Table) error {
	out := csv.NewWriter(w)
	record := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		record[i] = inert(column.Name)
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for _, row := range table.Rows {
		for i, cell := range row {
			switch value := report.Plain(cell).(type) {
			case nil:
				record[i] = ""
			case string:
				record[i] = inert(value)
			default:
				encoded, err := json.Marshal(value)
				if err != nil {
					return err
				}
				record[i] = string(encoded)
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// inert keeps a spreadsheet from running text as a formula.
func inert(text string) string {
	if start := strings.TrimLeft(text, " "); start != "" && strings.ContainsAny(start[:1], "=+-@\t\r") {
		return "'" + text
	}
	return text
}
