package kineto

import (
	"slices"
	"strings"
)

// Sought says, for a reader who got no transfers, what would have been one.
const Sought = `GPU kernels that have a "Collective name", or are those of NCCL, RCCL, DeepEP, symmetric memory, userbuffers or vLLM's all-reduce`

// A Class is what a GPU event does.
type Class uint8

// The classes. A memset counts as computation.
const (
	Computes Class = iota
	Communicates
	Copies
)

// A Kernel is what the GPU events of one name have in common.
type Kernel struct {
	Name     string
	Class    Class
	IsKernel bool // by its category, unlike a memcpy or a memset
}

func newKernel(name string, c category) Kernel {
	k := Kernel{Name: name, IsKernel: c == gpuKernel}
	switch {
	case c == gpuCopy || slices.Contains(copyKernels, strings.TrimSuffix(name, ".kd")):
		k.Class = Copies
	case communicates(strings.ToLower(name)):
		k.Class = Communicates
	}
	return k
}

// copyKernels are how ROCm copies.
var copyKernels = []string{
	"MEMORY_COPY_HOST_TO_DEVICE", "MEMORY_COPY_DEVICE_TO_HOST", "MEMORY_COPY_DEVICE_TO_DEVICE",
	"__amd_rocclr_copyBuffer", "__amd_rocclr_copyBufferRect", "__amd_rocclr_copyBufferAligned", "__amd_rocclr_copyBufferRectAligned",
}

// communicationWords is the one list of communication kernels, with deepEPParts: those of NCCL and
// RCCL, of vLLM, of PyTorch's symmetric memory and of Transformer Engine.
var communicationWords = []string{"nccl", "rccl", "cross_device_reduce", "multimem_all_", "one_shot_all_reduce", "two_shot_all_reduce", "userbuffers_"}

// deepEPParts follow DeepEP's namespace. Its other kernels, such as the layout's, only compute.
var deepEPParts = []string{
	"internode::", "intranode::", "internode_ll::", "legacy::internode::", "legacy::intranode::", "legacy::internode_ll::",
	"elastic::dispatch_impl", "elastic::combine_impl", "elastic::hybrid_dispatch_impl", "elastic::hybrid_combine_impl",
}

func communicates(lower string) bool {
	return isDeepEP(lower) || slices.ContainsFunc(communicationWords, func(word string) bool { return strings.Contains(lower, word) })
}

func isDeepEP(lower string) bool {
	for _, namespace := range []string{"deep_ep::", "dpsk::ep::"} {
		if strings.Contains(lower, namespace) && slices.ContainsFunc(deepEPParts, func(part string) bool { return strings.Contains(lower, namespace+part) }) {
			return true
		}
	}
	return false
}

// SendRecv is the LikelyOp of a kernel that may be a send, a receive or an all-to-all.
const SendRecv = "sendrecv"

// likelyOp reads a communication kernel's name.
func (k Kernel) likelyOp() string {
	lower := strings.ToLower(k.Name)
	if isDeepEP(lower) {
		return "alltoall"
	}
	lower, _, _ = strings.Cut(strings.ReplaceAll(lower, "(anonymous namespace)", ""), "(")
	for _, hint := range [][2]string{
		{"sendrecv", SendRecv}, {"cross_device_reduce", "allreduce"}, {"rw_ag", "allgather"}, {"rr_ag", "allgather"}, {"mc_ag", "allgather"}, {"_rs", "reducescatter"},
	} {
		if strings.Contains(lower, hint[0]) {
			return hint[1]
		}
	}
	if op := operation([]byte(lower)); slices.Contains(operations, op) {
		return op
	}
	return unknownOp
}
