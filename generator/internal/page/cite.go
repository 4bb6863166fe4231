package page

import (
	"fmt"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/compare"
	"github.com/shardbook/shardbook/generator/internal/markdown"
)

// A citer supplies a page's inline values.
type citer struct {
	analyses []*analysis.Analysis
	problems diag.List
}

func (c *citer) resolve(ref markdown.Reference) (string, bool) {
	blame := func(warning bool, format string, args ...any) {
		c.problems = append(c.problems, diag.Diagnostic{Line: ref.Line, Column: ref.Column, Warning: warning, Message: fmt.Sprintf(format, args...)})
	}
	switch cited := analysis.Find(c.analyses, ref.ID); {
	case cited == nil:
		var ids []string
		for _, a := range c.analyses {
			ids = append(ids, a.Frame.ID)
		}
		if near := diag.Suggest(ref.ID, ids); near != "" {
			blame(true, "no directive on this page has the id %q, so {{ %s.%s }} stays as typed%s", ref.ID, ref.ID, ref.Name, near)
		}
		return "", false
	case cited.Frame.Engine == compare.Name:
		blame(false, "%s is a compare block, which has no values to cite", ref.ID)
	case cited.Outcome != nil: // one that failed has said so already
		text, err := cited.Outcome.Cite(ref.Name, ref.Decimals)
		if err == nil {
			return text, true
		}
		blame(false, "%s %v", ref.ID, err)
	}
	return units.Missing, true
}
