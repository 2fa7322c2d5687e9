return require "modded"(200)
