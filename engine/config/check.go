package config

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"minder/tools/kit/text"
)

// field is a place in the settings: a struct's field or a map's entry.
type field struct {
	path []string
	typ  reflect.Type
	tag  reflect.StructTag
	free bool
}

// leaf is a checked value at its place.
type leaf struct {
	field
	Setting
}

// words is a value from a tag or a variable, which has no type of its own.
type words string

func (f field) key() string { return strings.Join(f.path, ".") }

func (f field) isTable() bool { return f.typ.Kind() == reflect.Struct }

func (f field) below(name string, typ reflect.Type, tag reflect.StructTag) field {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	return field{append(slices.Clip(f.path), name), typ, tag, f.free || tag.Get("project") == "free"}
}

func (f field) children() (children []field) {
	for _, member := range reflect.VisibleFields(f.typ) {
		if name := member.Tag.Get("key"); name != "" && name != "-" {
			children = append(children, f.below(name, member.Type, member.Tag))
		}
	}
	return children
}

// check returns the leaves of value, or everything that is wrong with it.
func (f field) check(value any, source string) (leaves []leaf, err error) {
	if !f.isTable() && f.typ.Kind() != reflect.Map {
		if value, err = f.coerce(value); err != nil {
			return nil, fmt.Errorf("%s: %s %w", source, f.key(), err)
		}
		return []leaf{{f, Setting{f.key(), value, source}}}, nil
	}
	table, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s: %s must be a table, such as [%[2]s]", source, f.key())
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		child, childErr := f.child(name)
		if childErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", source, childErr))
			continue
		}
		more, childErr := child.check(table[name], source)
		leaves, err = append(leaves, more...), errors.Join(err, childErr)
	}
	return leaves, err
}

func (f field) child(name string) (field, error) {
	if !f.isTable() {
		return f.below(name, f.typ.Elem(), ""), nil
	}
	wanted := strings.ReplaceAll(strings.ToLower(name), "-", "_")
	var names []string
	for _, child := range f.children() {
		if names = append(names, child.path[len(f.path)]); names[len(names)-1] == wanted {
			return child, nil
		}
	}
	unknown := fmt.Sprintf("unknown key %q", f.below(name, f.typ, "").key())
	if nearest, ok := text.Nearest(wanted, names); ok {
		return field{}, fmt.Errorf("%s; did you mean %q?", unknown, f.below(nearest, f.typ, "").key())
	}
	return field{}, fmt.Errorf("%s; the keys here are %s", unknown, strings.Join(names, ", "))
}

// coerce returns value in the field's own type. Its error completes a sentence
// that begins with the key.
func (f field) coerce(value any) (any, error) {
	if f.typ.Kind() == reflect.Slice {
		return f.coerceList(value)
	}
	if nestsDeeper(value, maxNesting) {
		return nil, fmt.Errorf("nests more than %d tables", maxNesting)
	}
	written := fmt.Sprint(value)
	switch {
	case f.typ.Kind() == reflect.Interface:
		return value, nil
	case f.typ == reflect.TypeFor[time.Duration]():
		if d, err := time.ParseDuration(strings.ToLower(written)); err == nil && d >= 0 {
			return d, nil
		}
		return nil, fmt.Errorf(`must be a time such as "90s" or "20m", not %q`, written)
	case f.typ.Kind() == reflect.Bool:
		if b, err := strconv.ParseBool(strings.ToLower(written)); err == nil {
			return b, nil
		}
		return nil, fmt.Errorf("must be true or false, not %q", written)
	case f.typ.Kind() == reflect.String:
		return f.coerceString(value)
	}
	return f.coerceNumber(written)
}

// maxNesting bounds a value of no fixed type: merging spells out the path to every level.
const maxNesting = 64

func nestsDeeper(value any, levels int) bool {
	table, _ := value.(map[string]any)
	for _, inner := range table {
		if levels == 0 || nestsDeeper(inner, levels-1) {
			return true
		}
	}
	return false
}

func (f field) coerceString(value any) (any, error) {
	if reflect.ValueOf(value).Kind() != reflect.String {
		return nil, fmt.Errorf("must be text in quotes, not %v", value)
	}
	written, allowed := fmt.Sprint(value), strings.Fields(f.tag.Get("oneof"))
	if len(allowed) == 0 {
		return written, nil
	}
	word := strings.ToLower(strings.TrimSpace(written))
	if slices.Contains(allowed, word) {
		return word, nil
	}
	hint := ""
	if nearest, ok := text.Nearest(word, allowed); ok {
		hint = fmt.Sprintf("; did you mean %q?", nearest)
	}
	return nil, fmt.Errorf("must be one of %s, not %q%s", strings.Join(allowed, ", "), written, hint)
}

func (f field) coerceNumber(written string) (any, error) {
	least, _ := strconv.ParseFloat(f.tag.Get("min"), 64)
	number, err := strconv.ParseFloat(written, 64)
	whole := !reflect.Zero(f.typ).CanFloat()
	switch {
	case err != nil || math.IsNaN(number) || math.Abs(number) > 1<<53:
		return nil, fmt.Errorf("must be a number, not %q", written)
	case number < least:
		return nil, fmt.Errorf("must be at least %v, not %s", least, written)
	case whole && number != math.Trunc(number):
		return nil, fmt.Errorf("must be a whole number, not %s", written)
	case whole:
		return int64(number), nil
	}
	return number, nil
}

// coerceList takes a single item for a list of one.
func (f field) coerceList(value any) (any, error) {
	if w, ok := value.(words); ok {
		value = strings.Fields(string(w))
	}
	given := reflect.ValueOf(value)
	if given.Kind() != reflect.Slice {
		given = reflect.ValueOf([]any{value})
	}
	item := field{typ: f.typ.Elem(), tag: f.tag}
	items := make([]any, given.Len())
	for i := range items {
		var err error
		if items[i], err = item.coerceItem(given.Index(i).Interface()); err != nil {
			return nil, fmt.Errorf("has an item that %w", err)
		}
	}
	return items, nil
}

func (f field) coerceItem(value any) (any, error) {
	if !f.isTable() {
		return f.coerce(value)
	}
	leaves, err := f.check(value, "is wrong")
	if err != nil {
		return nil, err
	}
	return tree(leaves).Read()
}
