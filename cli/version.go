package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// releaseVersion is set by the linker, in the builds of the release command.
var releaseVersion string

// version is the release's, or else what Go recorded of the program's module.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	info, _ := debug.ReadBuildInfo()
	return versionIn(info)
}

func versionIn(info *debug.BuildInfo) string {
	if info == nil || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return "devel"
	}
	return info.Main.Version
}

func versionLine(program string) string {
	return fmt.Sprintf("%s %s (%s, %s/%s)", program, version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
