package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/topology"
	"github.com/shardbook/shardbook/analyses/units"
)

// answer fills in the values, the figures and the sentence.
func (s *scenario) answer(r *report.Report) {
	r.Set("dp", s.Size(model.DP), "")
	r.Set("gpus_per_instance", s.GPUsPerInstance(), "")
	r.Set("idle_gpus", s.Idle(), "")
	for _, axis := range s.Axes() {
		r.Set(string(axis)+"_cross_node_groups", s.CrossNodeGroups(axis), "")
		if s.domain > 0 {
			r.Set(string(axis)+"_cross_domain_groups", s.InDomains(s.domain).CrossNodeGroups(axis), "")
		}
	}
	if slices.Contains(s.Axes(), model.EDP) {
		r.Set("edp", s.Size(model.EDP), "")
	}

	r.Lead(report.Figure{Label: "Replicas", Value: s.Size(model.DP), Detail: "data parallel size"})
	r.Lead(report.Figure{Label: "GPUs per replica", Value: s.GPUsPerInstance(), Detail: s.product()})
	r.Lead(report.Figure{Label: "Idle GPUs", Value: s.Idle(), Detail: "of " + units.Count(s.GPUs(), "GPU"), Alert: s.Idle() > 0})
	if s.config.TP > 1 {
		r.Lead(report.Figure{
			Label: "tp groups across " + s.unit() + "s", Value: s.InDomains(s.domain).CrossNodeGroups(model.TP), Alert: s.usesNetwork(model.TP),
			Detail: "of " + units.Count(s.Working()/s.config.TP, "group"),
		})
	}
	r.Summary = fmt.Sprintf("The cluster of %s holds %s of %s%s.", units.Count(s.config.Nodes, "node"),
		units.Count(s.Size(model.DP), "replica"), units.Count(s.GPUsPerInstance(), "GPU"), s.traffic())
}

// product writes what a replica is made of: "tp 4 × pp 2".
func (s *scenario) product() string {
	factors := []string{fmt.Sprint("tp ", s.config.TP)}
	if s.config.CP > 1 {
		factors = append(factors, fmt.Sprint("cp ", s.config.CP))
	}
	return strings.Join(append(factors, fmt.Sprint("pp ", s.config.PP)), " × ")
}

// traffic ends the sentence with which axes use the network.
func (s *scenario) traffic() string {
	var inside, across []model.Axis
	for _, axis := range s.sharedAxes() {
		if s.usesNetwork(axis) {
			across = append(across, axis)
		} else {
			inside = append(inside, axis)
		}
	}
	switch {
	case across == nil:
		return ", and no traffic leaves a " + s.unit()
	case inside == nil:
		return fmt.Sprintf("; %s traffic crosses %ss", prose.List(across, "and"), s.unit())
	}
	return fmt.Sprintf("; %s traffic stays inside %ss, and %s traffic crosses them", prose.List(inside, "and"), s.unit(), prose.List(across, "and"))
}

// sharedAxes lists the axes whose groups have more than one member.
func (s *scenario) sharedAxes() []model.Axis {
	var axes []model.Axis
	for _, axis := range s.Axes() {
		if s.Size(axis) > 1 {
			axes = append(axes, axis)
		}
	}
	return axes
}

func (s *scenario) warn(r *report.Report, advice []alternative) {
	var faults []string
	if s.Idle() > 0 {
		faults = append(faults, fmt.Sprintf("Replicas of %s leave %s idle, which Megatron-LM refuses.",
			units.Count(s.GPUsPerInstance(), "GPU"), units.Count(s.Idle(), "GPU")))
	}
	if s.usesNetwork(model.TP) {
		faults = append(faults, fmt.Sprintf("Tensor parallelism spans %ss in %s, so every layer waits on the network.",
			s.unit(), units.Count(s.InDomains(s.domain).CrossNodeGroups(model.TP), "group")))
	}
	if len(advice) > 0 {
		changes := make([]string, len(advice))
		for i, a := range advice {
			changes[i] = a.change
		}
		what := "this"
		if len(faults) > 1 {
			what = "both"
		}
		faults[len(faults)-1] += fmt.Sprintf(" To avoid %s, try %s.", what, prose.List(changes, "or"))
	}
	for _, fault := range faults {
		r.Warn("%s", fault)
	}
	if block := s.Size(model.EP) * s.Stride(model.EP); block <= s.domain && s.usesNetwork(model.EP) {
		r.Warn("Link domain boundaries split %s that would fit in one domain. Take only %d GPUs of each domain: link_domain = %[2]d.",
			units.Count(s.InDomains(s.domain).CrossNodeGroups(model.EP), "ep group"), s.domain/block*block)
	}
	if !s.MegatronAccepts() {
		r.Warn(`Megatron-LM refuses the order %s: when etp × ep and tp × cp differ, pp must come last, as in order = "megatron".`, s.Order())
	}
}
