package directive

import (
	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// An Outcome is what the rest of a site can know of a directive that ran.
type Outcome struct {
	Engine string        `json:"engine"`
	Given  param.Table   `json:"given"` // every parameter, with constant defaults and nil where unset
	Answer report.Answer `json:"answer"`
}

// Params gives every parameter, with the defaults that the engine worked out as well.
func (o *Outcome) Params() param.Table { return o.Given.With(o.Answer.Settled...) }

// Values gives the values by name, in the engine's order.
func (o *Outcome) Values() param.Table {
	values := make(param.Table, len(o.Answer.Values))
	for i, value := range o.Answer.Values {
		values[i] = param.Entry{Key: value.Name, Value: value.Value}
	}
	return values
}

// Lookup finds a value or, failing that, a parameter.
func (o *Outcome) Lookup(name string) (report.Value, bool) {
	if value, ok := o.Answer.Value(name); ok {
		return value, true
	}
	spec := analyses.Find(o.Engine).Params.Find(name)
	if spec == nil {
		return report.Value{}, false
	}
	value := o.Answer.Settled.Get(name)
	if value == nil {
		value = o.Given.Get(name)
	}
	if table, ok := value.(param.Table); ok {
		value = param.Format(table)
	}
	return report.Value{Name: name, Value: value, Unit: spec.Unit}, true
}

// Names lists what Lookup finds.
func (o *Outcome) Names() []string { return append(o.Values().Keys(), o.Given.Keys()...) }

// DroppedData gives the notices that are build warnings too.
func (o *Outcome) DroppedData() (warnings diag.List) {
	for _, notice := range o.Answer.Notices {
		if notice.Dropped {
			warnings = append(warnings, diag.Key("data", "%s", notice.Text).AsWarning())
		}
	}
	return warnings
}
