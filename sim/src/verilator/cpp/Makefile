# Stands in for Verilator's own makefile, which refuses a folder with a space in its name. Every
# path here is relative, and the compiler's is quoted. The flags come from flags.rs.

COMPILE = "$$COMPILER" $(COMMON) -isystem verilator -isystem verilator/vltstd -c
MODEL = -include runtime/model.h -DVM_TRACE=$(TRACED) -DVM_COVERAGE=$(COVERED) \
	-include random.h -include coverage.h
# GCC passes over a precompiled header that does not fit, as in a traced or covered build. Clang
# would fail, once its folder has moved.
HEADER = -DVM_TRACE=0 -DVM_COVERAGE=0 -x c++-header
PRECOMPILED = $(if $(findstring Free Software,$(shell "$$COMPILER" --version)),fast.gch slow.gch)

# With `-z defs`, a source that a full disk cut short fails here, and is not cached.
model.so: $(patsubst %.cpp,%.o,$(wildcard fast_*.cpp slow_*.cpp))
	"$$COMPILER" -shared -pthread -Wl,-z,defs -o $@ $^ runtime/runtime.o

fast_%.o: fast_%.cpp
	$(COMPILE) $(FAST) $(MODEL) -o $@ $<

slow_%.o: slow_%.cpp
	$(COMPILE) $(SLOW) $(MODEL) -o $@ $<

# All that models share.
runtime: runtime.o $(PRECOMPILED)
	mkdir -p $@ $(if $(PRECOMPILED),$@/model.h.gch)
	mv runtime.o $@
	cp model.h prelude.h $@
	$(if $(PRECOMPILED),mv $(PRECOMPILED) $@/model.h.gch)

runtime.o: runtime.cpp
	$(COMPILE) $(RUNTIME) -include prelude.h -o $@ $<

fast.gch: model.h
	$(COMPILE) $(FAST) $(HEADER) -o $@ $<

slow.gch: model.h
	$(COMPILE) $(SLOW) $(HEADER) -o $@ $<
