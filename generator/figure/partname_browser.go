//go:build wasip1

package figure

// partName is never called in a browser, where Body keeps all data inline. This keeps Go's
// cryptography packages out of the engine.
func partName([]byte) string { panic("a part was written in the browser") }
