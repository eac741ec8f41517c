package themes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
	"minder/tools/kit/tomlfile"
)

// Catalog returns the bundled themes and then the user's own, which are the
// TOML files in dir. A file that cannot be used is left out, and named in the error.
func Catalog(dir string) ([]Entry, error) {
	entries := slices.Clone(bundled)
	files, _ := os.ReadDir(dir) // most users have no such directory
	var problems error
	for _, file := range files {
		name, isTOML := strings.CutSuffix(strings.ToLower(file.Name()), ".toml")
		if !isTOML {
			continue
		}
		path := filepath.Join(dir, file.Name())
		source, err := safefile.ReadText(path)
		var palette Palette
		if err == nil {
			palette, err = Parse(source)
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s: %w", path, err))
			continue
		}
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Name == name })
		entries = append(entries, Entry{name, "your own", palette})
	}
	return entries, problems
}

// Find returns the entry with a name, in any letter case.
func Find(entries []Entry, name string) (Entry, error) {
	var names []string
	for _, entry := range entries {
		if strings.EqualFold(entry.Name, strings.TrimSpace(name)) {
			return entry, nil
		}
		names = append(names, entry.Name)
	}
	return Entry{}, text.Unknown("theme", name, names)
}

// Parse reads a theme file: an optional bundled theme as its base, and the
// roles that differ from it.
func Parse(source string) (Palette, error) {
	var file map[string]any
	if err := tomlfile.Decode(source, &file); err != nil {
		return Palette{}, fmt.Errorf(`%w; a line looks like accent = "#80c0ff"`, err)
	}
	values := map[string]string{}
	for key, value := range file {
		role := strings.ReplaceAll(strings.ToLower(key), "-", "_")
		if _, twice := values[role]; twice {
			return Palette{}, fmt.Errorf("%q is given twice", role)
		}
		values[role] = strings.ToLower(strings.TrimSpace(fmt.Sprint(value)))
	}
	ground := values["background"]
	painted, suited := strings.HasPrefix(ground, "#") && isColour(ground), Dark
	if painted && isLight(rgb(ground)) {
		suited = Light
	}
	base, err := Find(bundled, cmp.Or(values["base"], suited))
	if err != nil {
		return Palette{}, err
	}
	if painted && values["base"] == "" {
		base.Palette = base.Palette.On(rgb(ground))
	}
	delete(values, "base")
	roles := base.Palette.Roles()
	for _, role := range slices.Sorted(maps.Keys(values)) {
		if roles[role] == nil {
			return Palette{}, text.Unknown("role", role, slices.Sorted(maps.Keys(roles)))
		}
		if !isColour(values[role]) {
			return Palette{}, fmt.Errorf(`%s must be a colour such as "#80c0ff" or 0 to 255, not %q`, role, values[role])
		}
		*roles[role] = values[role]
	}
	return base.Palette, nil
}

// Roles returns the palette's colours by their names in a theme file.
func (p *Palette) Roles() map[string]*string {
	roles := map[string]*string{}
	for field, value := range reflect.ValueOf(p).Elem().Fields() {
		roles[field.Tag.Get("toml")] = value.Addr().Interface().(*string)
	}
	return roles
}

func isColour(value string) bool {
	if digits, ok := strings.CutPrefix(value, "#"); ok {
		_, err := strconv.ParseUint(digits, 16, 24)
		return err == nil && (len(digits) == 6 || len(digits) == 3)
	}
	_, err := strconv.ParseUint(value, 10, 8)
	return err == nil || value == ""
}
