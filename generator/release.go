package generator

import (
	"github.com/shardbook/shardbook/generator/internal/cache"
	"github.com/shardbook/shardbook/generator/internal/library"
)

// EmbedLibraries puts the browser libraries where a build of the checkout at moduleDir with the
// tag "release" embeds them from. It returns their licences, by paths such as "katex@1.0.0/LICENSE".
func EmbedLibraries(moduleDir string) (map[string][]byte, error) {
	store := library.NewStore(cache.Dir())
	if err := store.FillEmbedFolder(moduleDir); err != nil {
		return nil, err
	}
	licences := map[string][]byte{}
	for _, l := range library.All() {
		files, err := store.Get(l)
		if err != nil {
			return nil, err
		}
		for name, text := range l.AllLicenses(files) {
			licences[l.String()+"/"+name] = text
		}
	}
	return licences, nil
}
