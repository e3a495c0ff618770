/* The first and the last version in which a row of a table holds. */
#pragma once

#include "tosa/target.h"

#define ALWAYS TOSA_0_60, TOSA_1_0
#define ONLY_0_60 TOSA_0_60, TOSA_0_60
#define BEFORE_0_80 TOSA_0_60, TOSA_0_70
#define BEFORE_1_0 TOSA_0_60, TOSA_0_80
#define ONLY_0_80 TOSA_0_80, TOSA_0_80
#define FROM_0_80 TOSA_0_80, TOSA_1_0
#define FROM_1_0 TOSA_1_0, TOSA_1_0
