//go:build unix

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// forgetOwnPeak shrinks this process and resets its peak memory, because on Linux a child inherits that peak.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	if runtime.GOOS == "linux" {
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it, peaks can only read too high
	}
}

// peakBytes is the largest resident size of a process that has ended.
func peakBytes(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}
