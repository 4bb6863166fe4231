//go:build !unix

package main

import "os"

// Only Unix systems tell the peak memory of a process that has ended.

func forgetOwnPeak() {}

func peakBytes(*os.ProcessState) float64 { return 0 }
