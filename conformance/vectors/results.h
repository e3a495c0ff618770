/* What a board, a simulator or another program left in a folder for one case. */
#pragma once

#include "harness/judge.h"

/* The judge's current case has `expected`, or else is illegal. */
Finding results_judge(Judge *judge, const char *folder);
