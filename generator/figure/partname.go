//go:build !wasip1

package figure

import (
	"crypto/sha256"
	"encoding/hex"
)

// partName depends only on the content, so a browser may cache a part for ever.
func partName(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:10])
}
