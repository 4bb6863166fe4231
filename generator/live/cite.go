package live

import (
	"encoding/json"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/internal/citation"
)

// text writes an inline value again, from the outcomes that a reader has changed.
func (c Cite) text(changed map[string]*directive.Outcome) (string, error) {
	var built map[string]report.Value
	if c.Built != "" {
		if err := json.Unmarshal([]byte(c.Built), &built); err != nil {
			return "", err
		}
	}
	parsed, err := citation.Parse(c.Text)
	if err != nil {
		return "", err
	}
	text, err := parsed.Text(func(name citation.Name) (report.Value, error) {
		if outcome := changed[name.ID]; outcome != nil && name.Page == "" {
			value, _ := outcome.Lookup(name.Value) // missing, for example for a strategy that the reader turned off
			return value, nil
		}
		return built[name.String()], nil
	})
	if err != nil { // the change made it invalid, for example by giving a value another unit
		text = units.Missing
	}
	return text, nil
}
