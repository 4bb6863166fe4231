package plan

import (
	"math"
	"slices"
)

// A fitting finds the logarithms of factors that make errors small, each pulled toward 0.
// It minimises Σ weight × hypot(error, noise) + Σ (x / prior)² / 2. Errors above the noise thus count
// by their size and not their square, so that one odd run does not decide the result.
type fitting struct {
	priors, weights []float64
	noise           float64
	errors          func(x []float64) []float64
}

func (f *fitting) loss(x, errors []float64) (sum float64) {
	for i, e := range errors {
		sum += f.weights[i] * math.Hypot(e, f.noise)
	}
	for k, prior := range f.priors {
		sum += x[k] * x[k] / (2 * prior * prior)
	}
	return sum
}

// solve runs Gauss-Newton steps, and gives the result and its covariance.
func (f *fitting) solve() (x []float64, covariance [][]float64) {
	const mostSteps, shortestStep, leastGain = 60, 1.0 / 64, 1e-5
	x = make([]float64, len(f.priors))
	errors := f.errors(x)
	for range mostSteps {
		gradient, curvature := f.linearise(x, errors)
		covariance = inverse(curvature)
		loss, gain := f.loss(x, errors), 0.0
		for length := 1.0; gain <= 0 && length >= shortestStep; length /= 2 {
			next := slices.Clone(x)
			for k := range next {
				next[k] -= length * dot(covariance[k], gradient)
			}
			nextErrors := f.errors(next)
			if gain = loss - f.loss(next, nextErrors); gain > 0 {
				x, errors = next, nextErrors
			}
		}
		if !(gain > leastGain) {
			break
		}
	}
	return x, covariance
}

func (f *fitting) linearise(x, errors []float64) (gradient []float64, curvature [][]float64) {
	const nudge = 0.01
	slopes := make([][]float64, len(x))
	for k := range x {
		nudged := slices.Clone(x)
		nudged[k] += nudge
		slopes[k] = f.errors(nudged)
		for i, e := range errors {
			slopes[k][i] = (slopes[k][i] - e) / nudge
		}
	}
	for k, prior := range f.priors {
		weighted, row := slices.Clone(slopes[k]), make([]float64, len(x))
		for i, e := range errors {
			weighted[i] *= f.weights[i] / math.Hypot(e, f.noise)
		}
		for j := range row {
			row[j] = dot(weighted, slopes[j]) + when(j == k, 1/(prior*prior))
		}
		gradient, curvature = append(gradient, dot(weighted, errors)+x[k]/(prior*prior)), append(curvature, row)
	}
	return gradient, curvature
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// inverse inverts a positive definite matrix in place, which needs no pivoting.
func inverse(m [][]float64) [][]float64 {
	for k, pivotRow := range m {
		pivot := pivotRow[k]
		pivotRow[k] = 1
		for j := range pivotRow {
			pivotRow[j] /= pivot
		}
		for i, row := range m {
			if i == k {
				continue
			}
			factor := row[k]
			row[k] = 0
			for j := range row {
				row[j] -= factor * pivotRow[j]
			}
		}
	}
	return m
}
