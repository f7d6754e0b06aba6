// Clocks a design under Verilator, for as many cycles as its argument says.
#include <cstdlib>

#include "Vtop.h"

int main(int, char **argv) {
    Vtop top;
    for (long cycles = std::atol(argv[1]); cycles; cycles--) {
        top.clk = 0;
        top.eval();
        top.clk = 1;
        top.eval();
    }
    top.final();
}
