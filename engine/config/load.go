package config

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/knadh/koanf/v2"

	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
	"minder/tools/kit/tomlfile"
)

const maxFile = 256 << 10

// Sources says where settings are read from.
type Sources struct {
	// User and Project are paths of config.toml files, which need not exist.
	User, Project string
	Getenv        func(name string) string
	// Flags holds values by dotted key.
	Flags map[string]any
}

// origin is what a Config was merged from.
type origin struct {
	from    Sources
	layers  []layer
	trusted bool
	// guarded lists the keys that need trust here, though most projects may set them freely.
	guarded []string
}

// layer is the checked values of one source.
type layer struct {
	leaves  []leaf
	project bool
}

// Load reads and checks every source. The project's settings that need trust
// are left out until Trusted is called.
func Load(from Sources) (*Config, error) {
	root := field{typ: reflect.TypeFor[Config]()}
	user, userErr := readFile(root, from.User)
	project, projectErr := readFile(root, from.Project)
	defaults, env, envErr := fromTags(root, from.Getenv)
	var flags []leaf
	var flagErr error
	for key, value := range from.Flags {
		for _, name := range slices.Backward(strings.Split(key, ".")) {
			value = map[string]any{name: value}
		}
		leaves, err := root.check(value, "flag")
		flags, flagErr = append(flags, leaves...), errors.Join(flagErr, err)
	}
	if err := errors.Join(userErr, projectErr, envErr, flagErr); err != nil {
		return nil, err
	}
	layers := []layer{{leaves: defaults}, {leaves: user}, {leaves: project, project: true}, {leaves: env}, {leaves: flags}}
	return merge(origin{from: from, layers: layers})
}

// Trusted returns the settings with NeedTrust in force. It reads no file again,
// so what counts is exactly what the user was shown.
func (c *Config) Trusted() (*Config, error) {
	o := c.origin
	o.trusted = true
	return merge(o)
}

// Guarding returns the settings with the project's values of these keys moved to NeedTrust.
func (c *Config) Guarding(keys ...string) (*Config, error) {
	o := c.origin
	o.guarded = keys
	return merge(o)
}

// Reload reads the sources again. Trust carries over only while the settings
// that need it are the same.
func (c *Config) Reload() (*Config, error) {
	fresh, err := Load(c.origin.from)
	if err == nil && c.origin.guarded != nil {
		fresh, err = fresh.Guarding(c.origin.guarded...)
	}
	if err == nil && c.origin.trusted && reflect.DeepEqual(fresh.NeedTrust, c.NeedTrust) {
		return fresh.Trusted()
	}
	return fresh, err
}

func readFile(root field, path string) ([]leaf, error) {
	content, err := safefile.Read(path, maxFile)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var values map[string]any
	if err := tomlfile.Decode(text.Normalize(content), &values); err != nil {
		if bad, ok := errors.AsType[*tomlfile.Error](err); ok {
			return nil, fmt.Errorf("%s:%d: %s", path, bad.Line, bad.Reason)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return root.check(values, path)
}

// fromTags returns the values that the default and env tags give.
func fromTags(parent field, getenv func(string) string) (defaults, env []leaf, err error) {
	for _, f := range parent.children() {
		if f.isTable() {
			d, e, tableErr := fromTags(f, getenv)
			defaults, env, err = append(defaults, d...), append(env, e...), errors.Join(err, tableErr)
			continue
		}
		if value, ok := f.tag.Lookup("default"); ok {
			leaves, tagErr := f.check(words(value), "default")
			defaults, err = append(defaults, leaves...), errors.Join(err, tagErr)
		}
		if name := f.tag.Get("env"); name != "" && strings.TrimSpace(getenv(name)) != "" {
			leaves, envErr := f.check(words(strings.TrimSpace(getenv(name))), "$"+name)
			env, err = append(env, leaves...), errors.Join(err, envErr)
		}
	}
	return defaults, env, err
}

func merge(o origin) (*Config, error) {
	c := &Config{origin: o}
	var inForce []leaf
	for _, l := range o.layers {
		var counted []leaf
		for _, next := range l.leaves {
			needsTrust := l.project && (!next.free || slices.Contains(o.guarded, next.Key))
			if needsTrust {
				c.NeedTrust = append(c.NeedTrust, next.Setting)
			}
			if !needsTrust || o.trusted {
				counted = append(counted, next)
			}
		}
		replaced := map[string]bool{}
		for _, next := range counted {
			replaced[next.Key] = next.tag.Get("merge") != "append"
		}
		inForce = slices.DeleteFunc(dropForeignModel(inForce, counted), func(old leaf) bool { return replaced[old.Key] })
		inForce = append(inForce, counted...)
	}
	slices.SortStableFunc(inForce, func(a, b leaf) int { return strings.Compare(a.Key, b.Key) })
	for _, l := range inForce {
		c.Settings = append(c.Settings, l.Setting)
	}
	k := koanf.New(".")
	if err := k.Load(tree(inForce), nil); err != nil {
		return nil, err
	}
	return c, k.UnmarshalWithConf("", c, koanf.UnmarshalConf{Tag: "key", DecoderConfig: &mapstructure.DecoderConfig{Squash: true, Result: c}})
}

// dropForeignModel forgets the model when a stronger source changes the provider.
func dropForeignModel(inForce, stronger []leaf) []leaf {
	isProvider := func(l leaf) bool { return l.Key == "provider" }
	old, next := slices.IndexFunc(inForce, isProvider), slices.IndexFunc(stronger, isProvider)
	if old < 0 || next < 0 || strings.EqualFold(fmt.Sprint(inForce[old].Value), fmt.Sprint(stronger[next].Value)) {
		return inForce
	}
	return slices.DeleteFunc(inForce, func(l leaf) bool { return l.Key == "model" })
}

// tree gives koanf the leaves as nested tables. Names may hold dots, as models' do.
type tree []leaf

func (t tree) ReadBytes() ([]byte, error) { return nil, errors.ErrUnsupported }

func (t tree) Read() (map[string]any, error) {
	root := map[string]any{}
	for _, l := range t {
		table, last := root, l.path[len(l.path)-1]
		for _, name := range l.path[:len(l.path)-1] {
			if table[name] == nil {
				table[name] = map[string]any{}
			}
			table = table[name].(map[string]any)
		}
		if earlier, ok := table[last].([]any); ok {
			table[last] = slices.Concat(earlier, l.Value.([]any))
		} else {
			table[last] = l.Value
		}
	}
	return root, nil
}
