// Macros that common headers define: X11, Qt, windows.h, getopt.h, curses.h, termios.h and C's complex.h. par has to
// compile after them. The standard library's headers come first, since they are not par's to mend.
#include <bits/stdc++.h>

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define None 0 0
#define Status 0 0
#define Bool 0 0
#define True 0 0
#define False 0 0
#define Success 0 0
#define Always 0 0
#define Above 0 0
#define Below 0 0
#define Complex 0 0
#define Convex 0 0
#define Unsorted 0 0
#define slots 0 0
#define signals 0 0
#define emit 0 0
#define foreach 0 0
#define forever 0 0
#define near 0 0
#define far 0 0
#define small 0 0
#define interface 0 0
#define IN 0 0
#define OUT 0 0
#define OPTIONAL 0 0
#define CONST 0 0
#define VOID 0 0
#define ERROR 0 0
#define DELETE 0 0
#define TRANSPARENT 0 0
#define OPAQUE 0 0
#define hyper 0 0
#define pascal 0 0
#define I 0 0
#define imaginary 0 0
#define no_argument 0 0
#define required_argument 0 0
#define optional_argument 0 0
#define OK 0 0
#define ERR 0 0
#define min(...) 0 0
#define max(...) 0 0
#define major(...) 0 0
#define minor(...) 0 0
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

#include <par/algorithms.hpp>
#include <par/bfloat16.hpp>
#include <par/complex.hpp>
#include <par/file.hpp>
#include <par/half.hpp>
#include <par/jit.hpp>
#include <par/math.hpp>
#include <par/par.hpp>
#include <par/stencil.hpp>
