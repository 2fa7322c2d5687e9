#pragma once

typedef struct KeelVec2 {
    double x;
    double y;
} KeelVec2;
