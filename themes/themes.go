// Package themes holds the files of the built-in theme. It is not for outside use.
package themes

import (
	"embed"
	"io/fs"
)

// The tools that check the theme are installed beside this folder, so that they are never embedded.
//
//go:embed all:default
var embedded embed.FS

// Default returns the built-in theme, with layouts, scripts and styles at its top.
func Default() fs.FS {
	files, err := fs.Sub(embedded, "default")
	if err != nil {
		panic(err) // only an invalid constant path can fail
	}
	return files
}
