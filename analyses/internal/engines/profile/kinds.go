package profile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/param"
)

const maxOwnKinds = 32

// A kind is a family of kernels, with its slot in the theme's palette. Slot 0 is grey.
type kind struct {
	name  string
	color int
}

// The built-in kinds. Computation has the cool colours and communication the warm ones.
const (
	products = iota
	attention
	elementwise
	optimizer
	otherKind
	copying
	allReduce
	allGather
	reduceScatter
	allToAll
	sendReceive
	broadcast
	reduce
	otherCommunication
)

var builtInKinds = []kind{
	products: {"matrix products", 1}, attention: {"attention", 7}, elementwise: {"normalisation and element-wise", 5}, optimizer: {"optimizer", 3},
	otherKind: {"other", 0}, copying: {"copies", 8},
	allReduce: {"all-reduce", 2}, allGather: {"all-gather", 6}, reduceScatter: {"reduce-scatter", 4}, allToAll: {"all-to-all", 10},
	sendReceive: {"send and receive", 14}, broadcast: {"broadcast", 18}, reduce: {"reduce", 12}, otherCommunication: {"other communication", 26},
}

var kindOfOp = map[string]int{
	"allreduce": allReduce, "allgather": allGather, "reducescatter": reduceScatter, "alltoall": allToAll,
	"send": sendReceive, "recv": sendReceive, kineto.SendRecv: sendReceive, "broadcast": broadcast, "reduce": reduce,
}

// kindWords is in the order of matching, since names mix words: a fused softmax_gemm multiplies
// matrices, and Triton names an element-wise kernel after the ops around it.
var kindWords = []struct {
	kind  int
	words []string
}{
	{otherKind, strings.Fields("embedding_backward embedding_codegen nchwtonhwc nhwctonchw")},
	{elementwise, strings.Fields("subtensorop copyfunctor")},
	{optimizer, strings.Fields("adam sgd adagrad rmsprop lambstage multi_tensor_apply multitensorapply triton_for_ optimizer")},
	{elementwise, strings.Fields("elementwise triton_poi triton_red triton_per rmsnorm rms_norm layernorm layer_norm act_and_mul rotary")},
	{attention, strings.Fields("flash_fwd flash_bwd flashattn flash:: fmha attention attn sdpa _mla mla_ batchprefill batchdecode " +
		"bwd_kernel_dk_dv bwd_kernel_dq bwd_dkdv")},
	{products, strings.Fields("gemm gemv matmul cijk_ nvjet xmma cublas splitk wgrad dgrad fprop scudnn convol conv_ conv2d conv3d winograd " +
		"marlin fused_moe_kernel mfma_moe fmoe_ _linear_kernel tensorop bmm_ triton_mm")},
	{elementwise, strings.Fields("norm bn_fw bn_bw ln_fwd ln_bwd softmax gelu silu swiglu relu dropout _rope rope_ reduce_kernel rowwisemoments " +
		"gammabeta catarray quant cast_")},
}

// misleadingWords contain one of kindWords by accident.
var misleadingWords = strings.NewReplacer("fbgemm", "", "hadamard", "")

// A kindList is the built-in kinds and then the author's, which are tried first.
type kindList struct {
	all      []kind
	own      []ownKind
	hasMatch map[string]bool
}

type ownKind struct {
	index    int
	patterns []func(name string) bool
}

func newKindList(entries param.Table) (*kindList, error) {
	if len(entries) > maxOwnKinds {
		return nil, diag.Key("kinds", "kinds has %d entries; the limit is %d", len(entries), maxOwnKinds)
	}
	list := &kindList{all: slices.Clone(builtInKinds), hasMatch: map[string]bool{}}
	for i, entry := range entries {
		own := ownKind{index: slices.IndexFunc(list.all, func(k kind) bool { return k.name == entry.Key })}
		if own.index < 0 {
			colors := []int{11, 15, 13, 16, 9, 19, 23, 24}
			own.index, list.all = len(list.all), append(list.all, kind{entry.Key, colors[i%len(colors)]})
		}
		for _, item := range param.List(entry.Value) {
			text, isText := item.(string)
			if !isText || text == "" || entry.Key == "" {
				return nil, diag.Entry("kinds", entry.Key, `kinds: %q needs a pattern or a list of them, as in experts = ["moe", "grouped_gemm"]`, entry.Key)
			}
			own.patterns = append(own.patterns, matcher(text))
		}
		list.own = append(list.own, own)
	}
	return list, nil
}

var bareStar = regexp.MustCompile(`(^|[^.)\]\\])\*`)

// matcher takes a pattern both as plain text and as a regular expression, in which a star after a letter is a wildcard.
func matcher(pattern string) func(string) bool {
	expression, err := regexp.Compile("(?i)" + bareStar.ReplaceAllString(pattern, "$1.*"))
	return func(name string) bool {
		return strings.Contains(strings.ToLower(name), strings.ToLower(pattern)) || err == nil && expression.MatchString(name)
	}
}

func (l *kindList) of(k kernel, short string) int {
	for _, own := range l.own {
		if slices.ContainsFunc(own.patterns, func(matches func(string) bool) bool { return matches(k.Name) || matches(short) }) {
			l.hasMatch[l.all[own.index].name] = true
			return own.index
		}
	}
	return builtInKind(k, short)
}

func builtInKind(k kernel, short string) int {
	switch index, isKnown := kindOfOp[k.Op]; {
	case k.Class == kineto.Copies:
		return copying
	case k.Class == kineto.Communicates && isKnown:
		return index
	case k.Class == kineto.Communicates:
		return otherCommunication
	// A template of torch.compile is flex attention or a product, whichever other ops its name lists.
	case strings.HasPrefix(k.Name, "triton_tem") && strings.Contains(k.Name, "flex_"):
		return attention
	case strings.HasPrefix(k.Name, "triton_tem"):
		return products
	}
	// The arguments in the full name can mislead, so it is asked only if the short name says nothing.
	for _, name := range []string{short, k.Name} {
		name = misleadingWords.Replace(strings.ToLower(name))
		for _, rule := range kindWords {
			if slices.ContainsFunc(rule.words, func(word string) bool { return strings.Contains(name, word) }) {
				return rule.kind
			}
		}
	}
	return otherKind
}
