//go:build wasip1

package formats

import "github.com/shardbook/shardbook/analyses/diag"

// The reader of Parquet is too large for the browser's engine.
func readParquet(r *reading, _ []byte) error {
	return diag.At(r.Path, 0, "is Parquet, which a page cannot read; save it as CSV, or give it to shardbook run or to a directive's data")
}
