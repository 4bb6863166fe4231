package topology

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/factor"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/topology"
)

// maxResplits is how many other ways to divide the same cluster the advice names.
const maxResplits = 2

// An alternative is a layout near the author's with no idle GPU and no tp group across nodes.
type alternative struct {
	config model.Config
	layout *model.Layout
	change string // the keys that differ, as a directive writes them
}

// advise finds the nearest alternatives, if the layout needs any: other splits of the same cluster,
// then the same split of a smaller and a larger one.
func (s *scenario) advise() []alternative {
	if s.Idle() == 0 && !s.usesNetwork(model.TP) {
		return nil
	}
	base := s.config
	if s.usesNetwork(model.TP) && s.Stride(model.TP) > 1 {
		others := slices.DeleteFunc(strings.Split(s.Order(), "-"), func(axis string) bool { return axis == "tp" })
		base.Order = "tp-" + strings.Join(others, "-")
		if reordered, ok := s.try(base); ok {
			return []alternative{reordered}
		}
	}
	return append(s.resplits(base), s.resizes(base)...)
}

func (s *scenario) resplits(base model.Config) []alternative {
	var found []alternative
	sizes := factor.Divisors(s.GPUs())
	for _, tp := range sizes {
		for _, pp := range sizes {
			if tp > max(base.GPUsPerNode, s.domain) || s.GPUs()%(tp*pp*base.CP) != 0 {
				continue
			}
			c := base
			c.TP, c.PP = tp, pp
			if a, ok := s.try(c); ok {
				found = append(found, a)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b alternative) int { return cmp.Compare(s.distance(a.config), s.distance(b.config)) })
	return found[:min(len(found), maxResplits)]
}

// distance measures a change of split in doublings. The size of a replica counts most, and more
// when it shrinks, since the model must still fit in memory.
func (s *scenario) distance(c model.Config) int {
	tp, pp := math.Log2(float64(c.TP)/float64(s.config.TP)), math.Log2(float64(c.PP)/float64(s.config.PP))
	doublings := math.Abs(tp) + math.Abs(pp) + max(2*(tp+pp), -3*(tp+pp))
	return int(math.Round(1e6 * doublings)) // so that ties are ties on every processor
}

func (s *scenario) resizes(base model.Config) []alternative {
	// The GPUs must be a multiple of both a dense and an expert replica.
	dense, expert := base.TP*base.CP, cmp.Or(base.ETP, base.TP)*base.EP
	multiple := base.PP * (dense / factor.GCD(dense, expert) * expert)
	step := multiple / factor.GCD(multiple, base.GPUsPerNode)
	fewer := base.Nodes / step * step
	var found []alternative
	for _, base.Nodes = range []int{fewer, fewer + step} {
		if a, ok := s.try(base); ok {
			found = append(found, a)
		}
	}
	return found
}

func (s *scenario) try(c model.Config) (alternative, bool) {
	layout, err := model.New(c)
	if err != nil || layout.Idle() > 0 || layout.InDomains(s.domain).CrossesNodes(model.TP) {
		return alternative{}, false
	}
	var changes []string
	note := func(key string, from, to any) {
		if from != to {
			changes = append(changes, fmt.Sprintf("%s = %#v", key, to))
		}
	}
	note("nodes", s.config.Nodes, c.Nodes)
	note("tp", s.config.TP, c.TP)
	note("pp", s.config.PP, c.PP)
	note("order", s.config.Order, c.Order)
	return alternative{c, layout, strings.Join(changes, " with ")}, true
}

func adviceTable(advice []alternative) *report.Table {
	table := &report.Table{Columns: []report.Column{
		{Name: "change", Label: "Change"},
		{Name: "nodes", Label: "Nodes"},
		{Name: "tp", Label: "tp"},
		{Name: "pp", Label: "pp"},
		{Name: "dp", Label: "dp"},
		{Name: "order", Label: "Order"},
	}}
	for _, a := range advice {
		table.Add(a.change, a.config.Nodes, a.config.TP, a.config.PP, a.layout.Size(model.DP), a.layout.Order())
	}
	return table
}
