return require "modded"(20)
