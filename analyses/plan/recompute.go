package plan

import "slices"

// Recompute says which activations are dropped and computed again in the backward pass.
type Recompute string

// The choices. Empty means RecomputeNone.
const (
	RecomputeNone      Recompute = "none"
	RecomputeSelective Recompute = "selective" // those of Layout.Modules
	RecomputeFull      Recompute = "full"      // all but each layer's input
)

// Modules is a set of the parts of a layer that selective recomputation drops. The empty set means
// core_attn: the attention scores, which flash attention never keeps.
type Modules uint8

const (
	coreAttention Modules = 1 << iota
	latentUp
	expertActivation
	norms
	denseMLP
	wholeMoE
	perOp // keeps attention's output and every second matrix product
)

// ModuleNames lists the modules as Megatron-LM names them, and then torchtitan's per_op.
func ModuleNames() []string {
	return []string{"core_attn", "mla_up_proj", "moe_act", "layernorm", "mlp", "moe", "per_op"}
}

// ModulesNamed gives the set of those names, and whether all are among [ModuleNames].
func ModulesNamed(names ...string) (set Modules, ok bool) {
	for _, name := range names {
		i := slices.Index(ModuleNames(), name)
		if i < 0 {
			return 0, false
		}
		set |= 1 << i
	}
	return set, true
}

// Names lists the modules of the set.
func (m Modules) Names() (names []string) {
	for i, name := range ModuleNames() {
		if m.has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

func (m Modules) has(other Modules) bool { return m&other != 0 }

// modules gives those that the model has.
func (s *Shape) modules() Modules {
	return coreAttention | norms | denseMLP | perOp | when(s.Latent.KVRank > 0, latentUp) | when(s.Experts.Count > 0, expertActivation|wholeMoE)
}
