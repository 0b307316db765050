# Stands in for Verilator's own makefile, which refuses a folder with a space in its name. Every
# path here is relative, and the compiler's is quoted. The flags come from flags.rs.

COMPILE = "$$COMPILER" $(COMMON) -include prelude.h -isystem verilator -isystem verilator/vltstd -c
MODEL = -DVM_TRACE=$(TRACED) -DVM_COVERAGE=$(COVERED) -include random.h -include coverage.h

# With `-z defs`, a source that a full disk cut short fails here, and is not cached.
model.so: $(patsubst %.cpp,%.o,$(wildcard fast_*.cpp slow_*.cpp))
	"$$COMPILER" -shared -pthread -Wl,-z,defs -o $@ $^ runtime.o

fast_%.o: fast_%.cpp
	$(COMPILE) $(FAST) $(MODEL) -o $@ $<

slow_%.o: slow_%.cpp
	$(COMPILE) $(SLOW) $(MODEL) -o $@ $<

runtime.o: runtime.cpp
	$(COMPILE) $(RUNTIME) -o $@ $<
