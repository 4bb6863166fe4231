package library

import (
	"embed"
	"io/fs"
	"path"
)

// notices has a folder for each library whose package lacks the licence of something that it includes:
// ZRender, which is part of ECharts' script, KaTeX's fonts, and the packages in Mermaid's script.
//
//go:embed notices
var notices embed.FS

// AllLicenses gives every licence that must go with a copy of the library's files, by path inside
// its package. Without files there is no copy, and so it gives none.
func (l *Library) AllLicenses(files Files) Files {
	if files == nil {
		return nil
	}
	licenses := Files{}
	for _, name := range l.Licenses {
		licenses[name] = files[name]
	}
	names, _ := fs.Glob(notices, "notices/"+l.Name+"/*") // the pattern is valid
	for _, name := range names {
		licenses["licenses/"+path.Base(name)], _ = notices.ReadFile(name) // it was just listed
	}
	return licenses
}
