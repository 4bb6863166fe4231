package kineto

import (
	"slices"
	"strings"
)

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
	case communicates(name):
		k.Class = Communicates
	}
	return k
}

// copyKernels are how ROCm copies.
var copyKernels = []string{
	"MEMORY_COPY_HOST_TO_DEVICE", "MEMORY_COPY_DEVICE_TO_HOST", "MEMORY_COPY_DEVICE_TO_DEVICE",
	"CopyHostToDevice", "CopyDeviceToHost", "CopyDeviceToDevice",
	"__amd_rocclr_copyBuffer", "__amd_rocclr_copyBufferRect", "__amd_rocclr_copyBufferAligned", "__amd_rocclr_copyBufferRectAligned",
}
