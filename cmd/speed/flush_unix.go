//go:build unix

package main

import "syscall"

// flushDisk ends the writing that earlier runs left to the system, which would slow the next one.
func flushDisk() { syscall.Sync() }
