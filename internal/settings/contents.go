package settings

import "reflect"

func contentsOf(owner reflect.Value, name string) reflect.Value {
	if name == "" {
		return reflect.Value{}
	}
	return owner.FieldByName(name)
}

// Contents returns a pointer to the field that is to hold the contents of the setting's file, or nil if the setting
// names no such file. The command reads the file into that field, and a Go program sets the field itself.
// The path only records where the contents came from.
func (f Field) Contents() any {
	if !f.contents.IsValid() || f.value.IsZero() {
		return nil
	}
	return f.contents.Addr().Interface()
}

func (f Field) hasContents() bool { return f.contents.IsValid() && !f.contents.IsZero() }

// checkContents refuses the path of a file that nobody has read.
func (f Field) checkContents() error {
	if f.contents.IsValid() && f.contents.IsZero() {
		return Errorf("the settings name the file %s for --%s, and do not hold its contents: set the field %s",
			f.Text(), f.Name, f.loads)
	}
	return nil
}
