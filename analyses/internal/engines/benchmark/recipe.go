package benchmark

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/param"
)

// The switchback recipe draws bitsandbytes' benchmark of an int8 linear layer against fp16.
const (
	switchback = "switchback"
	// switchbackBatch is the batch whose parts are drawn, if the data has it.
	switchbackBatch = "32768"

	fp16Label = "Standard fp16"
	int8Label = "SwitchBack int8"
	fp16Total = "standard_fwd + standard_gw + standard_gx"
	int8Total = "x_quantize_rowwise + g_quantize_rowwise + w_quantize_global + w_quantize_global_transpose + standard_gw + global_fwd + global_bwd"
)

var switchbackTotals = param.Table{{Key: fp16Label, Value: fp16Total}, {Key: int8Label, Value: int8Total}}

var switchbackKeys = param.Table{
	{Key: "derive", Value: param.Table{{Key: "dim", Value: "min(dim_in, dim_out)"}}},
	{Key: "where", Value: param.Table{{Key: "batch_size", Value: []any{16384, 32768, 65536, 131072}}}},
	{Key: "x", Value: "dim"},
	{Key: "series", Value: switchbackTotals},
	{Key: "group_by", Value: "batch_size"},
	{Key: "aggregate", Value: "mean"}, // of the two directions, dim to 4 dim and back
	{Key: "unit", Value: "ms"},
	{Key: "baseline", Value: fp16Label},
	{Key: "compare_as", Value: timeSaved},
	{Key: "x_scale", Value: "log"},
	{Key: "y_scale", Value: "log"},
}

// Columns are named for the gradient that they produce and labels for the operands, so
// standard_gw, which multiplies G by X and is in both totals, is "GX".
var switchbackParts = param.Table{
	{Key: fp16Label + " (sum of parts)", Value: fp16Total},
	{Key: int8Label + " (sum of parts)", Value: int8Total},
	{Key: "Matmul XW (standard)", Value: "standard_fwd"},
	{Key: "Matmul GX (both)", Value: "standard_gw"},
	{Key: "Matmul GW (standard)", Value: "standard_gx"},
	{Key: "Int8 Matmul XW (switchback)", Value: "global_fwd"},
	{Key: "Int8 Matmul GW (switchback)", Value: "global_bwd"},
	{Key: "Quantize rowwise X (switchback)", Value: "x_quantize_rowwise"},
	{Key: "Quantize rowwise G (switchback)", Value: "g_quantize_rowwise"},
	{Key: "Quantize global W (switchback)", Value: "w_quantize_global"},
	{Key: "Quantize global and transpose W (switchback)", Value: "w_quantize_global_transpose"},
}

// withRecipe fills in the recipe's keys. The author's keys override them; derive and where are merged entry by entry.
func withRecipe(p param.Set) (param.Set, error) {
	if !p.Has("recipe") {
		return p, nil
	}
	keys := switchbackKeys
	if p.Has("y") || p.Has("series") && p.Map("series").Get(fp16Label) == nil {
		keys = keys.Without("series", "baseline")
	}
	for _, entry := range p.Table() {
		if entry.Key == "derive" || entry.Key == "where" {
			entry.Value = keys.Get(entry.Key).(param.Table).With(p.Map(entry.Key)...)
		}
		if entry.Value != nil {
			keys = keys.With(entry)
		}
	}
	// A reader's browser is not told the path.
	if keys.Get("data") == nil {
		keys = keys.With(param.Entry{Key: "data", Value: "."})
	}
	filled, problems := params.Decode("benchmark", keys)
	return filled, problems.Err()
}

// switchbackPanel gathers the recipe's left panel: one batch, with the parts beside the totals.
func (s *study) switchbackPanel(p param.Set) (*curveSet, error) {
	left, f := *s.plan, s.frame
	if left.groupBy != "" {
		batch := max(0, slices.Index(s.curves.groups.Labels, switchbackBatch))
		s.panelTitle = left.groupBy + " = " + s.curves.groups.Labels[batch]
		f = f.Keep(slices.DeleteFunc(f.AllRows(), func(row int) bool { return s.curves.groups.IDs[row] != batch }))
		left.groupBy, left.alsoBy = "", nil
	}
	if param.Format(p.Raw("series")) == param.Format(switchbackTotals) {
		var err error
		if left.measures, err = f.Formulas("series", switchbackParts); err != nil {
			return nil, err
		}
	}
	return gather(f, &left)
}
