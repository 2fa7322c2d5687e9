#pragma once

typedef struct KeelVec2 {
    double x;
    double y;
} KeelVec2;

typedef struct KeelVec3 {
    double x;
    double y;
    double z;
} KeelVec3;
