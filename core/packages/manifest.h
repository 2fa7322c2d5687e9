// mod.ini: what a package says about itself.
#pragma once

#include "core/packages/dependency.h"
#include "core/packages/files.h"

// Owns its texts. One that the file leaves out is NULL, except that the title is then the name.
typedef struct KeelManifest {
    char *name;
    char *version;
    char *title;
    char *extra_of; // the package on whose settings page this one's blocks go
    char *author;
    char *description;
    char *homepage;
    char *license;
    char *side; // "client" or "server"
    char *keel; // the versions of Keel that it runs on
    char *depends;
    KeelDependencies dependencies; // `depends`, parsed
} KeelManifest;

// Reads and checks the package's mod.ini. Warnings go to the platform's log.
KeelStatus keel_manifest_read(const KeelPlatform *platform, KeelMemory *memory, KeelFiles *files,
                              KeelManifest *manifest, KeelError *error);

// The manifest of a package that has no file for one, such as a lone script.
KeelStatus keel_manifest_make(KeelMemory *memory, const char *name, const char *version,
                              const char *title, KeelManifest *manifest);

KeelStatus keel_manifest_copy(KeelMemory *memory, const KeelManifest *original,
                              KeelManifest *manifest);

// Refuses a package whose `keel` leaves out this version of Keel.
KeelStatus keel_manifest_check_keel(const KeelManifest *manifest, KeelError *error);

// Harmless on a zeroed manifest.
void keel_manifest_free(KeelManifest *manifest);
