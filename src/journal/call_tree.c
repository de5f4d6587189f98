#include "journal/call_tree.h"

#include "base/text.h"
#include "journal/sample_fields.h"
#include "journal/system_files.h"

static const char *path_of(const og_call_tree *self, uint32_t module)
{
    return module == OG_IN_RECORDER ? "" : self->names.modules.journal->modules.items[module].path;
}

static bool is_libc(const char *path)
{
    return og_has_any_file_name(path, (const char *const[]){"libc.so", "libc-2.", NULL});
}

/* A runtime that is linked statically. */
static bool is_function_of_openmp(const char *name)
{
    return og_has_any_prefix(name, (const char *const[]){"GOMP_", "gomp_", "__kmp", NULL});
}

static uint32_t number_line(og_call_tree *self, og_source_line line)
{
    if (!line.file)
        return OG_NONE;
    const uint32_t number =
        og_id_map_number(&self->line_numbers, og_hash(og_hash_text(line.file, false), line.line));
    if (number == self->lines.count)
        OG_PUSH(self->lines, line);
    return number;
}

static uint32_t number_context(og_call_tree *self, og_context context)
{
    const uint32_t number = og_id_map_number(
        &self->context_numbers, og_hash(og_hash(context.parent, context.function), context.line));
    if (number == self->contexts.count)
        OG_PUSH(self->contexts, context);
    return number;
}

/* The body of a construct takes the place of the function that holds it. */
static uint32_t add_named_frame(og_call_tree *self, uint32_t parent, og_named_frame named,
                                const og_stack_frame *frame)
{
    const og_context *above = parent == OG_NONE ? NULL : &self->contexts.items[parent];
    if (named.function == OG_NONE)
        named.function =
            above ? above->function
                  : og_nameless_function(&self->names, frame->module, frame->return_address - 1);
    if (named.is_outlined && above && above->function == named.function)
        parent = above->parent;
    return number_context(self,
                          (og_context){parent, named.function, number_line(self, named.line)});
}

static const char *name_of_outermost(const og_call_tree *self)
{
    const uint32_t function = self->scratch.items[0].function;
    return function == OG_NONE ? "" : self->names.functions.items[function].name;
}

/* What a runtime calls in libc is its own work. What the recorder calls there is the function that
 * it wraps, unless it reads the clock. The vDSO has no file, and counts as its caller. */
static og_stack_node extend(og_call_tree *self, og_stack_node node, const og_stack_frame *frame)
{
    const char *path = path_of(self, frame->module);
    if (frame->module == OG_IN_RECORDER)
        return (og_stack_node){node.context,
                               node.context == OG_NONE ? OG_CODE_OF_START : OG_CODE_OF_RECORDER};
    if (og_is_openmp_library(path))
        return (og_stack_node){node.context, OG_CODE_OF_OPENMP};
    if ((frame->module && !*path) ||
        (og_is_runtime_library(path) &&
         (node.caller == OG_CODE_OF_START || node.caller == OG_CODE_OF_OPENMP)))
        return node;
    if (!frame->module && frame->return_address == OG_IN_KERNEL && node.context == OG_NONE)
        return node;
    self->scratch.count = 0;
    if (frame->module)
        og_name_frames(&self->names, frame->module, frame->return_address - 1, &self->scratch);
    else
        OG_PUSH(self->scratch, (og_named_frame){.function = og_nameless_function(
                                                    &self->names, 0, frame->return_address)});
    if (is_function_of_openmp(name_of_outermost(self)))
        return (og_stack_node){node.context, OG_CODE_OF_OPENMP};
    if (node.caller == OG_CODE_OF_RECORDER && strstr(name_of_outermost(self), "clock_gettime"))
        return node;
    OG_EACH (named, self->scratch)
        node.context = add_named_frame(self, node.context, *named, frame);
    return (og_stack_node){node.context, OG_CODE_OF_PROGRAM};
}

/* _start lies in the program, and may have no symbol. It is known by its calling libc. */
static size_t skip_start(const og_call_tree *self, const og_stack_frame *frames, size_t count)
{
    return count > 2 && is_libc(path_of(self, frames[1].module));
}

static uint64_t hash_frame(uint64_t callers, const og_stack_frame *frame)
{
    return og_hash(og_hash(callers, frame->module), frame->return_address);
}

og_stack_node og_add_stack(og_call_tree *tree, const og_stack_frame *frames, size_t count)
{
    og_stack_node node = {OG_NONE, OG_CODE_OF_START};
    uint64_t hash = 0;
    for (size_t i = skip_start(tree, frames, count); i < count; i++) {
        hash = hash_frame(hash, &frames[i]);
        const uint32_t number = og_id_map_number(&tree->node_numbers, hash);
        if (number == tree->nodes.count)
            OG_PUSH(tree->nodes, extend(tree, node, &frames[i]));
        node = tree->nodes.items[number];
    }
    return node;
}

og_stack_node og_find_stack(const og_call_tree *tree, const og_stack_frame *frames, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = skip_start(tree, frames, count); i < count; i++)
        hash = hash_frame(hash, &frames[i]);
    const uint32_t number = og_id_map_get(&tree->node_numbers, hash);
    return number == OG_NONE ? (og_stack_node){OG_NONE, OG_CODE_OF_START}
                             : tree->nodes.items[number];
}

void og_call_tree_free(og_call_tree *tree)
{
    og_function_table_free(&tree->names);
    OG_FREE(tree->contexts.items, tree->lines.items, tree->nodes.items, tree->scratch.items);
    og_id_map_free(&tree->context_numbers);
    og_id_map_free(&tree->line_numbers);
    og_id_map_free(&tree->node_numbers);
}
