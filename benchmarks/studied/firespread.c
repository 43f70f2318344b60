/* Grows a wildfire across a fuel map with a cellular model of heating, drying and burning.
 * args: 580 520
 * quick: 210 140
 * expect: parallel
 */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define REACH 2             /* cells over which flames preheat fuel */
#define IGNITION 1.0f

typedef enum { BARE, GREEN, BURNING, BURNT } Status;

typedef struct {
   float fuel, moisture, heat, flame;
   Status status;
} Cell;

typedef struct {
   int size;
   Cell *now, *next;
   float *height;
   float kernel[2 * REACH + 1][2 * REACH + 1];
   long burning, burnt;
} Landscape;

#define AT(L, r, c) ((size_t)(r) * (L)->size + (c))

static float patchiness( int r, int c, float scale )
{
   float x = c / scale, y = r / scale;
   return 0.5f + 0.25f * sinf( x + 1.7f * sinf( 0.6f * y ) ) + 0.25f * cosf( 1.3f * y + sinf( 0.8f * x ) );
}

static void landscape_init( Landscape *L, int size )
{
   L->size = size;
   L->now = calloc( (size_t)size * size, sizeof( Cell ) );
   L->next = calloc( (size_t)size * size, sizeof( Cell ) );
   L->height = calloc( (size_t)size * size, sizeof( float ) );
   assert( L->now && L->next && L->height );

   /* the border stays bare */
   for ( int r = REACH; r < size - REACH; r++ )
      for ( int c = REACH; c < size - REACH; c++ ) {
         Cell *p = &L->now[AT( L, r, c )];
         L->height[AT( L, r, c )] = 12 * patchiness( r, c, 45 );
         p->fuel = 1 + 4 * patchiness( c, r, 17 );
         p->moisture = 0.6f * patchiness( r + 90, c, 28 );
         p->status = patchiness( r, c + 40, 11 ) < 0.13f ? BARE : GREEN;
      }
   for ( int k = -4; k <= 4; k++ ) {
      Cell *p = &L->now[AT( L, size / 2 + k, size / 4 )];
      p->status = BURNING;
      p->flame = 1;
   }
}

static void set_wind( Landscape *L, float speed, float bearing )
{
   for ( int i = -REACH; i <= REACH; i++ )
      for ( int j = -REACH; j <= REACH; j++ ) {
         float d = hypotf( i, j );
         float along = d > 0 ? -( j * cosf( bearing ) + i * sinf( bearing ) ) / d : 0;
         L->kernel[i + REACH][j + REACH] = d > 0 ? 0.2f * expf( 0.2f * speed * along ) / ( d * d ) : 0;
      }
}

static float incoming_heat( const Landscape *L, int r, int c )
{
   float q = 0;
   for ( int i = -REACH; i <= REACH; i++ )
      for ( int j = -REACH; j <= REACH; j++ ) {
         size_t from = AT( L, r + i, c + j );
         if ( L->now[from].flame > 0 ) {
            /* fire runs faster uphill */
            float rise = L->height[AT( L, r, c )] - L->height[from];
            q += L->now[from].flame * L->kernel[i + REACH][j + REACH] * expf( rise );
         }
      }
   return q;
}

static void advance( Landscape *L )
{
   L->burning = L->burnt = 0;
   for ( int r = REACH; r < L->size - REACH; r++ )
      for ( int c = REACH; c < L->size - REACH; c++ ) {
         Cell p = L->now[AT( L, r, c )];
         if ( p.status == GREEN ) {
            float q = incoming_heat( L, r, c );
            float dried = q < p.moisture ? q : p.moisture;
            p.moisture -= dried;
            p.heat = 0.9f * p.heat + q - dried;
            if ( p.heat > IGNITION )
               p.status = BURNING;
         }
         if ( p.status == BURNING ) {
            p.flame = 0.25f * p.fuel;
            p.fuel *= 0.88f;
            if ( p.fuel < 0.3f ) {
               p.status = BURNT;
               p.flame = 0;
            } else
               L->burning++;
         }
         if ( p.status == BURNT )
            L->burnt++;
         L->next[AT( L, r, c )] = p;
      }
   Cell *swap = L->now;
   L->now = L->next;
   L->next = swap;
}

int main( int argc, char **argv )
{
   int size = argc > 1 ? atoi( argv[1] ) : 240;
   int minutes = argc > 2 ? atoi( argv[2] ) : 160;
   Landscape land;

   if ( size < 32 ) {
      fprintf( stderr, "the map must be at least 32 cells wide\n" );
      return 1;
   }
   landscape_init( &land, size );
   for ( int t = 1; t <= minutes; t++ ) {
      set_wind( &land, 4 + 2 * sinf( t / 37.0f ), 0.7f * sinf( t / 90.0f ) );
      advance( &land );
      if ( t % 20 == 0 )
         printf( "%4d min  %6ld cells alight  %9.2f ha burnt\n", t, land.burning, 0.01 * land.burnt );
      if ( land.burning == 0 ) {
         printf( "fire out after %d min\n", t );
         break;
      }
   }
   for ( int r = 0; r < 24; r++ ) {
      for ( int c = 0; c < 64; c++ )
         putchar( " .*#"[land.now[AT( &land, r * size / 24, c * size / 64 )].status] );
      putchar( '\n' );
   }
   free( land.now );
   free( land.next );
   free( land.height );
   return 0;
}
