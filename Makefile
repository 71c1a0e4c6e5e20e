# `make help` lists the targets. Settings are in config.mk.
include config.mk

VERSION := 1.0.0
SONAME := liblikwid-topology.so.1
COMMIT := $(shell cat COMMIT 2>/dev/null || git --git-dir=.git rev-parse -q --verify HEAD 2>/dev/null || echo unknown)
PROGRAMS := likwid-topology likwid-pin likwid-lua likwid-genTopoCfg
OBJ := $(BUILD)/obj
PRIVATE := libexec/likwid-topology

ifeq ($(LUA_PACKAGE),)
override LUA_PACKAGE := $(shell PKG_CONFIG='$(PKG_CONFIG)' tools/dependencies lua-package)
endif
DEPENDENCIES = CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' LUA_PACKAGE='$(LUA_PACKAGE)' tools/dependencies
ask_pkg_config = $(shell $(PKG_CONFIG) $(1) 2>/dev/null)
is_true = $(if $(filter true,$(shell echo '$(1)' | tr A-Z a-z)),1,0)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers
INCLUDES := -D_GNU_SOURCE -Isrc -Isrc/include -I$(OBJ) \
	$(patsubst -I%,-isystem %,$(call ask_pkg_config,--cflags hwloc jansson $(LUA_PACKAGE)))
# The model treats all lists of records alike, which strict aliasing forbids. Link-time
# optimisation would keep us from hiding the static library's inner symbols.
COMPILE = $(CC) -std=gnu11 $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -fPIC -pthread \
	-fno-strict-aliasing -fno-semantic-interposition -fno-lto
LINK = $(CC) $(CFLAGS) -pthread -Wl,--as-needed,-z,now $(LDFLAGS)
CORE_LIBS := $(call ask_pkg_config,--libs hwloc jansson) -ldl -lrt $(LDLIBS)
LUA_LIBS := $(call ask_pkg_config,--libs $(LUA_PACKAGE))
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
# A preloaded library must not bring a sanitizer into programs that lack it.
without_sanitizers = $(filter-out -fsanitize% -fno-sanitize%,$(1))

objects_of = $(patsubst src/%.c,$(OBJ)/%.o,$(sort $(wildcard $(1:%=src/%/*.c))))
CORE_OBJECTS := $(call objects_of,base model discover probe library)
HOST_OBJECTS := $(filter-out %/main.o,$(call objects_of,measure stream lua))
SCRIPTS := $(sort $(shell find lua filters groups -name '*.lua' -not -path 'lua/types/*'))

.PHONY: all help run clean scripts dependencies FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAMS:%=$(BUILD)/bin/%) $(BUILD)/lib/liblikwid-topology.a $(BUILD)/lib/$(SONAME) \
	$(BUILD)/$(PRIVATE)/liblikwid-pin.so $(BUILD)/$(PRIVATE)/bytecode

help:
	@echo 'make                    build into $(BUILD)/'
	@echo 'make run                install missing packages, build, and print the topology'
	@echo 'make test               install missing packages, build, and run the tests'
	@echo 'make install uninstall  see INSTALL'
	@echo 'make dist rpm deb       a source archive and packages, in $(BUILD)/'
	@echo 'make lint format fuzz bench test-sanitized test-rigs test-packages test-platforms'
	@echo '                        see docs/development.md'

run:
	@$(DEPENDENCIES) install build
	@$(MAKE) -s --no-print-directory all
	@$(BUILD)/bin/likwid-topology

dependencies:
	@$(DEPENDENCIES) check build

# Rewrites the target only if its text changes, so that a changed setting rebuilds what it must.
define write_if_changed
	@mkdir -p $(@D)
	@printf '%s\n' $(1) | cmp -s - $@ || printf '%s\n' $(1) >$@
endef

$(OBJ)/config.h: FORCE | dependencies
	$(call write_if_changed,'#define VERSION "$(VERSION)"' \
		'#define WITH_NVIDIA $(call is_true,$(NVIDIA_INTERFACE))' \
		'#define WITH_ROCM $(call is_true,$(ROCM_INTERFACE))' \
		'// $(subst ',,$(COMPILE) $(LINK) $(CORE_LIBS) $(LUA_LIBS))')

$(OBJ)/commit.h: FORCE
	$(call write_if_changed,'#define COMMIT "$(COMMIT)"')

$(OBJ)/lua/native.o: $(OBJ)/commit.h

$(OBJ)/%.o: src/%.c $(OBJ)/config.h
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(PROGRAMS:%=$(OBJ)/%.o): $(OBJ)/%.o: src/lua/main.c $(OBJ)/config.h
	$(COMPILE) -MMD -MP -DPROGRAM='"$*"' -c $< -o $@

$(BUILD)/bin/%: $(OBJ)/%.o $(HOST_OBJECTS) $(CORE_OBJECTS) | scripts
	@mkdir -p $(@D)
	$(LINK) $^ $(LUA_LIBS) $(CORE_LIBS) -o $@

$(BUILD)/lib/$(SONAME): $(CORE_OBJECTS) src/library/exports.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script=src/library/exports.map,--hash-style=both \
		$(CORE_OBJECTS) $(CORE_LIBS) -o $@
	ln -sf $(SONAME) $(@D)/liblikwid-topology.so

$(BUILD)/lib/liblikwid-topology.a: $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -r -nostdlib $^ -o $(OBJ)/library.o
	$(OBJCOPY) --wildcard --keep-global-symbol='likwid_topology_*' $(OBJ)/library.o
	rm -f $@ && $(AR) rcsD $@ $(OBJ)/library.o

$(BUILD)/$(PRIVATE)/liblikwid-pin.so: src/pin/preload.c src/base/mask.h $(OBJ)/config.h
	@mkdir -p $(@D)
	$(call without_sanitizers,$(COMPILE) $(LDFLAGS)) -shared $< -ldl -o $@

# Links, so that an edited script takes effect at once. Those that lead elsewhere are stale.
scripts:
	@mkdir -p $(BUILD)/share/likwid
	@find $(BUILD)/share/likwid -type l '(' -xtype l -o ! -lname "$$PWD/*" ')' -delete
	@for file in $(SCRIPTS) groups/default; do \
		link=$(BUILD)/share/likwid/$$file; \
		case $$file in filters/*) link=$(BUILD)/share/likwid/filter/$${file#*/} ;; esac; \
		[ -L $$link ] || { mkdir -p $${link%/*} && ln -sf "$$PWD/$$file" $$link; } || exit 1; \
	done

# The programs work without it, so a cross build that cannot run them goes on.
$(BUILD)/$(PRIVATE)/bytecode: $(SCRIPTS) tools/pack-bytecode.lua $(BUILD)/bin/likwid-lua
	@mkdir -p $(@D)
	@$(EMULATOR) $(BUILD)/bin/likwid-lua tools/pack-bytecode.lua $(SCRIPTS) >$@.new || : >$@.new
	@mv $@.new $@

clean:
	rm -rf $(BUILD)

include packaging/packages.mk test/checks.mk
-include $(wildcard $(OBJ)/*.d $(OBJ)/*/*.d)
