// Package factor finds the ways to divide whole numbers, such as GPUs and batches.
package factor

import "slices"

// Divisors lists those of n, ascending.
func Divisors(n int) []int {
	var small, large []int
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			if small = append(small, d); d*d < n {
				large = append(large, n/d)
			}
		}
	}
	slices.Reverse(large)
	return append(small, large...)
}

// GCD is the greatest common divisor.
func GCD(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
