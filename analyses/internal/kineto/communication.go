package kineto

import (
	"regexp"
	"slices"
	"strings"
)

// Sought says, for a reader who got no transfers, what would have been one.
const Sought = `GPU kernels that have a "Collective name", are named after a collective, or are those of a library such as NCCL, RCCL or DeepEP`

// SendRecv is the LikelyOp of a kernel that may be a send, a receive or an all-to-all.
const SendRecv = "sendrecv"

// libraryWords mark the kernels of NCCL and its relatives, vLLM, PyTorch's symmetric memory, NVSHMEM and Transformer Engine.
var libraryWords = []string{
	"nccl", "rccl", "msccl", "oneccl_", "cross_device_reduce", "multimem_all_", "one_shot_all_reduce", "two_shot_all_reduce",
	"symmetric_memory::barrier_kernel", "barrier_on_stream_kernel", "userbuffers_",
}

// expertWords mark the kernels that exchange the tokens of experts: those of HybridEP, MoRI and TensorRT-LLM.
var expertWords = []string{
	"hybrid_ep::dispatch_kernel", "hybrid_ep::combine_kernel", "hybrid_ep::device_sync_kernel",
	"epdispatchintranode", "epdispatchinternode", "epcombineintranode", "epcombineinternode", "moea2adispatchkernel", "moea2acombinekernel",
}

// deepEPParts follow DeepEP's namespace. Its other kernels, such as the layout's, only compute.
var deepEPParts = []string{
	"internode::", "intranode::", "internode_ll::", "legacy::internode::", "legacy::intranode::", "legacy::internode_ll::",
	"elastic::dispatch_impl", "elastic::combine_impl", "elastic::hybrid_dispatch_impl", "elastic::hybrid_combine_impl",
}

var (
	// generatedPrefixes are torch.compile's. It names a kernel after the ops around it, which include collectives.
	generatedPrefixes = []string{"triton_poi_", "triton_red_", "triton_per_", "triton_tem_", "triton_for_"}
	// collectiveWord must begin a word, which it does not in small_reduce.
	collectiveWord = regexp.MustCompile(`(?:(?:^|[^A-Za-z])(?i:all)|All)(?i:_?(?:reduce|gather|to_?all))|(?i:reduce_?scatter)`)
	// collectiveStems rule out most names much faster than collectiveWord does.
	collectiveStems = []string{"reduce", "gather", "toall", "to_all"}
	// localWords mark a kernel that computes beside its collective, or only arranges the data for it.
	localWords = []string{"gemm", "matmul", "prepare", "permute"}
)

// communicates is the one test for a communication kernel. Inference servers often add collectives of their own,
// so a kernel that is named after one also counts.
func communicates(name string) bool {
	if slices.ContainsFunc(generatedPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		return false
	}
	if lower := strings.ToLower(name); containsAny(lower, libraryWords) || exchangesTokens(lower) {
		return true
	}
	own := functionName(name)
	lower := strings.ToLower(own)
	return containsAny(lower, collectiveStems) && !containsAny(lower, localWords) && collectiveWord.MatchString(own)
}

func exchangesTokens(lower string) bool {
	for _, namespace := range []string{"deep_ep::", "dpsk::ep::"} {
		if strings.Contains(lower, namespace) && slices.ContainsFunc(deepEPParts, func(part string) bool { return strings.Contains(lower, namespace+part) }) {
			return true
		}
	}
	return containsAny(functionPath(lower), expertWords)
}

// functionPath drops a kernel's arguments and template arguments.
func functionPath(name string) string {
	name = strings.ReplaceAll(name, "(anonymous namespace)", "")
	if end := strings.IndexAny(name, "<("); end >= 0 {
		return name[:end]
	}
	return name
}

// functionName also drops its namespaces.
func functionName(name string) string {
	name = functionPath(name)
	return name[strings.LastIndex(name, ":")+1:]
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// opHints are in the order of matching. An all-reduce is first, since its name may list its phases, as in AllReduce_RSxLD_AGxST.
var opHints = [][2]string{
	{"allreduce", "allreduce"}, {"cross_device_reduce", "allreduce"}, {"sendrecv", SendRecv},
	{"rw_ag", "allgather"}, {"rr_ag", "allgather"}, {"mc_ag", "allgather"}, {"_rs", "reducescatter"},
}

// likelyOp reads a communication kernel's name.
func (k Kernel) likelyOp() string {
	lower := strings.ToLower(k.Name)
	if exchangesTokens(lower) {
		return "alltoall"
	}
	lower, _, _ = strings.Cut(strings.ReplaceAll(lower, "(anonymous namespace)", ""), "(")
	for _, hint := range opHints {
		if strings.Contains(lower, hint[0]) {
			return hint[1]
		}
	}
	if op := operation([]byte(lower)); slices.Contains(operations, op) {
		return op
	}
	return unknownOp
}
